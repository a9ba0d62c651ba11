#include <numeric>

#include "pointveil/core/hash.h"
#include "pointveil/data/scenes/crops.h"
#include "pointveil/data/scenes/scan_set.h"
#include "pointveil/metrics/confusion.h"
#include "pointveil/workflows/scene_classes.h"
#include "pointveil/workflows/scene_input.h"
#include "pointveil/workflows/training_set.h"

namespace pointveil {
namespace {

using data::Scan;

void note_held_out(const std::vector<Scan>& scans, const data::LabelMap& label_map,
                   const std::vector<int64_t>& seen, Monitor& monitor) {
  std::vector<std::string> shares;
  bool too_few = false;
  for (size_t row = 0; const int64_t code : label_map.classes) {
    int64_t all = 0;
    for (const Scan& scan : scans)
      all += scan.summary.codes.contains(code) ? scan.summary.codes.at(code) : 0;
    const int64_t held = all - seen[row++];
    too_few = too_few || held < kMinPointsToScore;
    shares.push_back(fmt::format("{} of {} {}", held, all, data::name_of(label_map.names, code)));
  }
  monitor.note(fmt::format("The data has no splits, so blocks are held out for evaluate: {}.",
                           fmt::join(shares, ", ")));
  if (too_few)
    monitor.note("That is too few to score every class. Label more patches, or add a test folder.");
}

/// Holds blocks out if `config` says so, and then limits the labels.
data::TrainingLabels choose_labels(const data::DatasetIndex& index, const std::vector<Scan>& scans,
                                   const data::LabelMap& label_map, Config& config,
                                   TrainingSet& set, Monitor& monitor) {
  const Method method = config.method();
  const bool hold_out = config.data["held_out"];
  data::HeldOutBlocks blocks;
  if (hold_out) {
    blocks =
        data::HeldOutBlocks::choose(scans, label_map, method.scenes().voxel, method.train.seed);
    config.data["block_side"] = blocks.side;
    set.held_out = blocks.blocks;
  }
  data::TrainingLabels labels(label_map, blocks);
  std::vector<int64_t> counts = labels.counts(scans);
  if (const auto none = std::ranges::find(counts, 0); none != counts.end()) {
    throw UsageError("no training point has the class {}: leave it out of --classes",
                     label_map.classes[none - counts.begin()]);
  }
  if (hold_out) note_held_out(scans, label_map, counts, monitor);
  if (config.data.contains("labels")) {
    const auto limit = data::LabelBudget::parse(config.data.value("labels", ""));
    if (const auto list = data::LabelList::find(limit, index)) {
      monitor.note(fmt::format("Using the labels that {} lists.", list->name));
      labels.limit_to(*list, scans);
      if (std::ranges::max(labels.counts(scans)) == 0)
        throw UsageError("{} names no labelled point of the training split", list->name);
      config.data["label_list"] = fmt::format("{:016x}", list->hash());
    } else {
      labels.limit_to(limit, scans, method.train.seed);
    }
    std::ranges::fill(counts, 0);
    for (size_t number = 0; const Scan& scan : scans) {
      const std::vector<int64_t> own = labels.counts_in(number++, scan);
      std::ranges::transform(counts, own, counts.begin(), std::plus());
      if (const int64_t used = std::reduce(own.begin(), own.end()); used > 0) {
        for (const uint64_t hash : {scan.summary.geometry_hash, scan.summary.placed_hash})
          set.labels_used[hash] = used;
      }
    }
  }
  note_classes(scans, label_map, counts, monitor);
  return labels;
}

}  // namespace

TrainingSet TrainingSet::of_scenes(const std::string& source, Config& config, Monitor& monitor) {
  const bool labelled = config.method().needs_labels;
  data::ReadOptions reading = config.reading();
  reading.ignore_labels = !labelled;
  reading.ground_truth = labelled;
  reading.usual_merges = {};  // they come from this data
  const data::ScanSet set(source, reading);
  if (!set.root_merges().empty()) config.data["merged"] = set.root_merges().rules();
  data::LabelMap label_map;
  if (labelled) label_map = {set.common_names(), config.settings["task"]["classes"]};
  // A code that the map renames is gone, and so is its name.
  for (const auto& rule : reading.map.of_lost_codes().targets) label_map.names.erase(rule.first);
  std::vector<data::ScanSource> sources = set.sources(set.training_split(monitor));
  std::vector<Scan> scans =
      data::read_all(sources, reading, label_map, data::Need::kTraining, monitor);
  std::ranges::sort(scans, {}, [](const Scan& scan) { return scan.summary.content_hash; });
  // Both the classes and the input are settled by these, so they are measured once.
  for (const size_t place : places_to_measure(scans))
    scans[place].summary.stats = scans[place].stats();

  if (labelled) {
    settle_classes(scans, label_map, monitor);
    config.settings["task"]["classes"] = label_map.classes;
  }
  config.set_class_names(label_map.names);
  measure_scans(scans, set.layout == data::DatasetIndex::kPlain, config, monitor);
  settle_input(scans, config, monitor);

  const bool hold_out = labelled && config.data.value("held_out", true) &&
                        set.splits() == std::vector{data::Split::kNone};
  TrainingSet result;
  uint64_t hash = hash_text(to_text(config.data["reading"]) + (hold_out ? "held out" : ""));
  for (const Scan& scan : scans) {
    result.hashes.insert({scan.summary.geometry_hash, scan.summary.placed_hash});
    hash = hash_combine(hash_combine(hash, scan.summary.content_hash), scan.summary.usable);
  }
  config.data.update({{"synthetic", set.synthetic()},
                      {"hash", fmt::format("{:016x}", hash)},
                      {"files", scans.size()},
                      {"held_out", hold_out}});

  const auto crops = std::make_shared<const data::Crops>(
      scans,
      labelled ? choose_labels(set, scans, label_map, config, result, monitor)
               : data::TrainingLabels::none(),
      config.method().scenes());
  if (crops->size() == 0) throw Error("{} has no point to train on", source);
  result.size = crops->size();
  result.draw = [crops, input = config.method().scenes()](int64_t item, Random& random) {
    return input.degraded(crops->draw(item, random), random);
  };
  return result;
}

}  // namespace pointveil
