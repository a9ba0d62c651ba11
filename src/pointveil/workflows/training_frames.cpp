#include "pointveil/core/hash.h"
#include "pointveil/core/threads.h"
#include "pointveil/data/detection/box_budget.h"
#include "pointveil/data/detection/frame_set.h"
#include "pointveil/data/detection/held_out_frames.h"
#include "pointveil/workflows/box_settings.h"
#include "pointveil/workflows/scene_input.h"
#include "pointveil/workflows/training_set.h"

namespace pointveil {
namespace {

using data::Frame;
using data::TrainingFrame;

std::vector<data::ScanSource> training_sources(const data::FrameSet& set, const std::string& source,
                                               Monitor& monitor) {
  const data::Split split = set.training_split(monitor);
  std::vector<data::ScanSource> sources = set.labelled(split);
  if (sources.empty()) {
    throw UsageError(
        "{} has no boxes to train on. Beside a cloud such as room.ply, put a room.txt or "
        "room_boxes.txt with a row of x y z dx dy dz yaw class for each object",
        source);
  }
  if (const size_t all = set.sources(split).size(); all > sources.size()) {
    monitor.note(
        fmt::format("Passing over {} scans that have no file of boxes. An empty one would say that "
                    "they have no objects.",
                    all - sources.size()));
  }
  return sources;
}

void note_other_boxes(const std::vector<Frame>& frames, const data::LabelMap& label_map,
                      Monitor& monitor) {
  std::map<std::string, int64_t> counts;
  for (const Frame& frame : frames) {
    for (const Object& object : frame.objects()) {
      const int64_t code = data::code_of_label(label_map.names, object.label).value_or(-1);
      if (!object.neutral && label_map.row_of(code) < 0) ++counts[object.label];
    }
  }
  std::vector<std::string> listed;
  listed.reserve(counts.size());
  for (const auto& [name, count] : counts) listed.push_back(fmt::format("{} {}", count, name));
  if (!listed.empty())
    monitor.note(fmt::format("Leaving out the boxes of {}.", fmt::join(listed, ", ")));
}

/// Frames without points are left out, and so are objects without any.
std::vector<TrainingFrame> surveyed(const std::vector<Frame>& frames,
                                    const data::LabelMap& label_map, Monitor& monitor) {
  std::vector<TrainingFrame> all(frames.size());
  std::atomic<int64_t> empty = 0;
  for_each_with_progress(std::ssize(frames), "counting", monitor, [&](int64_t i) {
    Frame frame = frames[i].loaded();
    const std::optional<Bounds> bounds = frame.bounds();
    if (!bounds) return;
    frame.count_points();
    all[i] = {frames[i], {}, *bounds};
    for (const Object& object : frame.objects()) {
      const bool counts = !object.neutral && frame.part.holds(object.box.centre);
      const int64_t row =
          counts ? label_map.row_of(data::code_of_label(label_map.names, object.label).value_or(-1))
                 : -1;
      if (row >= 0 && object.points == 0) ++empty;
      all[i].classes.push_back(object.points > 0 ? row : -1);
    }
  });
  std::erase_if(all, [](const TrainingFrame& source) { return !source.frame.read_again; });
  if (empty > 0)
    monitor.note(fmt::format("{} boxes hold no point, and are left out.", empty.load()));
  return all;
}

void limit(std::vector<TrainingFrame>& frames, const data::LabelBudget& labels,
           const data::FrameSet& set, Config& config, Monitor& monitor) {
  const auto list = data::LabelList::find(labels, set, /*of_boxes=*/true);
  if (!list) {
    data::limit_boxes(frames, labels, config.method().train.seed);
    return;
  }
  monitor.note(fmt::format("Using the labels that {} lists.", list->name));
  data::limit_boxes(frames, *list);
  config.data["label_list"] = fmt::format("{:016x}", list->hash());
}

}  // namespace

TrainingSet TrainingSet::of_frames(const std::string& source, Config& config, Monitor& monitor) {
  const data::FrameSet set(source, config.reading(), /*with_objects=*/true);
  std::vector<data::ScanSource> sources = training_sources(set, source, monitor);
  auto labels = data::LabelBudget::parse(config.data.value("labels", "all"));
  if (set.in_time_order && labels.kind == data::LabelBudget::Kind::kShare)
    sources = data::at_even_steps(sources, std::exchange(labels, {}));
  std::vector<Frame> frames = set.read(std::move(sources), data::Need::kTraining, monitor);
  std::vector<std::pair<uint64_t, size_t>> order;
  order.reserve(frames.size());
  for (const Frame& frame : frames) order.emplace_back(frame.content_hash(), order.size());
  std::ranges::sort(order);
  uint64_t hash = hash_text(to_text(config.data["reading"]));
  std::vector<Frame> unsorted = std::exchange(frames, {});
  for (const auto& [content, place] : order) {
    hash = hash_combine(hash, content);
    frames.push_back(std::move(unsorted[place]));
  }

  const data::LabelMap label_map = book_of(frames, set.box_names(), config);
  settle_classes(label_map, config.settings);
  config.set_class_names(label_map.names);

  TrainingSet result;
  const bool hold_out =
      config.data.value("held_out", true) && set.splits() == std::vector{data::Split::kNone};
  if (hold_out) {
    const size_t all = frames.size();
    result.held_out = data::hold_out(frames, config.method().train.seed);
    monitor.note(fmt::format("The data has no splits, so {} {} are held out for evaluate.",
                             result.held_out.size(),
                             frames.size() < all ? "scans" : "strips of scans"));
  }

  note_other_boxes(frames, label_map, monitor);
  std::vector<TrainingFrame> learnt = surveyed(frames, label_map, monitor);
  limit(learnt, labels, set, config, monitor);
  settle_by_boxes(learnt, label_map, config.settings, monitor);
  std::vector<data::Scan> scans;
  for (const TrainingFrame& own : learnt) {
    scans.push_back(own.frame.scan);
    result.hashes.insert(own.frame.scan.summary.geometry_hash);
  }
  for (const size_t place : places_to_measure(scans))
    scans[place] = learnt[place].frame.loaded().scan;
  measure_scans(scans, set.layout == data::DatasetIndex::kPlain, config, monitor);
  settle_input(scans, config, monitor);
  config.data.update({{"synthetic", set.synthetic()},
                      {"hash", fmt::format("{:016x}", hash)},
                      {"files", scans.size()},
                      {"held_out", hold_out}});

  const auto crops = std::make_shared<const data::FrameCrops>(
      std::move(learnt), std::ssize(label_map.classes),
      std::get<transforms::FrameInput>(config.method().input), monitor);
  result.size = crops->size();
  result.draw = [crops](int64_t item, Random& random) { return crops->draw(item, random); };
  return result;
}

}  // namespace pointveil
