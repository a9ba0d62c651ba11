#include "pointveil/data/scenes/scene_dataset.h"

#include <numeric>

#include "pointveil/core/hash.h"
#include "pointveil/core/text.h"
#include "pointveil/data/scenes/crops.h"
#include "pointveil/data/scenes/measure_scans.h"
#include "pointveil/data/scenes/scan_set.h"
#include "pointveil/data/scenes/scene_classes.h"
#include "pointveil/io/format.h"
#include "pointveil/metrics/confusion.h"

namespace pointveil::data {
namespace {

class SceneDataset final : public Dataset {
 public:
  SceneDataset(const DatasetRequest& request, ScanSet set, Monitor& monitor)
      : Dataset(request, set), set_(std::move(set)) {
    LabelMap& labels = stats_.labels;
    if (request.needs_labels) labels = requested_labels();
    std::vector<ScanSource> sources = set_.sources(set_.training_split(monitor));
    scans_ = read_all(sources, set_.reading(), labels, Scan::Keep::kPoints, monitor);
    std::ranges::sort(scans_, {}, [](const Scan& scan) { return scan.summary.content_hash; });
    // Both of the next two steps need these statistics, so they are measured once.
    for (const size_t i : indices_to_measure(scans_)) scans_[i].summary.stats = scans_[i].stats();
    if (request.needs_labels)
      choose_classes(scans_, labels, /*keeps_head=*/!request.known_classes.empty(), monitor);
    set_aside_known_classes_without_labels();
    measure_scans(scans_, request.reading,
                  set_.layout == DatasetIndex::kPlain && !request.is_resumed, stats_, monitor);

    uint64_t hash = hash_text(to_text(stored_form(request.reading)) +
                              (fingerprint_.holds_out ? "held out" : ""));
    for (const Scan& scan : scans_) {
      provenance_.trained_on.insert(
          {scan.summary.geometry_hash, scan.summary.geometry_and_unit_hash});
      hash = hash_combine(hash_combine(hash, scan.summary.content_hash), scan.summary.usable);
    }
    set_hash(hash);
    fingerprint_.files = std::ssize(scans_);
    fingerprint_.merged = set_.root_merges();
  }

  void configure(const transforms::InputOptions& input, Monitor& monitor) override {
    crops_.emplace(scans_,
                   request_.needs_labels ? visible_labels(input.scenes().voxel, monitor)
                                         : TrainingLabels::none(),
                   input.scenes());
    fingerprint_.samples = crops_->size();
    if (size() == 0) throw Error("{} has no point to train on", request_.path);
    scans_ = {};
  }

  int64_t labelled_places() const override { return crops_->labelled_places(); }
  PointCloud get(int64_t item, Random& random) const override { return crops_->draw(item, random); }

 private:
  LabelMap requested_labels() const {
    LabelMap labels{set_.common_names()};
    const CodeMap& map = request_.reading.map;
    // A LAS file needs no classes.txt for the standard's names.
    LabelMap known = labels;
    known.names.insert(request_.known_classes.begin(), request_.known_classes.end());
    if (io::is_las(set_.entries[0].path)) known = known.with_asprs_names();
    labels.classes = request_.classes.empty() ? request_.recipe_classes
                                              : known.parse_codes(request_.classes, "--classes",
                                                                  set_.root_merges().then(map));
    for (const auto& rule : map.for_removed_codes().targets) labels.names.erase(rule.first);
    return labels;
  }

  void set_aside_known_classes_without_labels() {
    std::vector<int64_t>& classes = stats_.labels.classes;
    stats_.absent_classes = filtered(classes, [&](int64_t code) {
      const auto has_it = [&](const Scan& scan) { return scan.summary.codes.contains(code); };
      return request_.known_classes.contains(code) && std::ranges::none_of(scans_, has_it);
    });
    // If no class has labels, they all stay, and `visible_labels` refuses the first.
    if (stats_.absent_classes.size() == classes.size()) return;
    std::erase_if(classes, [&](int64_t code) { return contains(stats_.absent_classes, code); });
  }

  /// Holds blocks out if need be, and then applies the label budget.
  TrainingLabels visible_labels(double voxel, Monitor& monitor) {
    HeldOutBlocks blocks;
    if (fingerprint_.holds_out) {
      blocks = HeldOutBlocks::choose(scans_, stats_.labels, voxel, request_.hold_out_seed);
      fingerprint_.block_side = blocks.side;
      provenance_.held_out = blocks.blocks;
    }
    TrainingLabels labels(stats_.labels, model_classes_.value_or(stats_.labels), blocks);
    std::vector<int64_t> counts = labels.counts(scans_);
    if (const auto none = std::ranges::find(counts, 0);
        none - counts.begin() < std::ssize(labels.classes())) {
      throw UsageError("no training point has the class {}: leave it out of --classes",
                       labels.classes()[none - counts.begin()]);
    }
    if (fingerprint_.holds_out) note_held_out(counts, monitor);
    if (budget_.kind != LabelBudget::Kind::kAll) counts = apply_budget(labels, monitor);
    note_classes(scans_, stats_.labels, labels.partial(), counts, monitor);
    return labels;
  }

  /// Returns the number of labels that each class keeps.
  std::vector<int64_t> apply_budget(TrainingLabels& labels, Monitor& monitor) {
    const std::optional<LabelList> list = find_label_list(set_, /*of_boxes=*/false, monitor);
    list ? labels.limit_to(*list, scans_) : labels.limit_to(budget_, scans_, request_.seed);
    std::vector<int64_t> counts(labels.size());
    for (size_t number = 0; const Scan& scan : scans_) {
      const std::vector<int64_t> in_scan = labels.counts_in(number++, scan);
      std::ranges::transform(counts, in_scan, counts.begin(), std::plus());
      if (const int64_t used = std::reduce(in_scan.begin(), in_scan.end()); used > 0)
        provenance_.labels_used[scan.summary.geometry_hash] =
            provenance_.labels_used[scan.summary.geometry_and_unit_hash] = used;
    }
    if (list && provenance_.labels_used.empty())
      throw UsageError("{} names no labelled point of the training split", list->name);
    return counts;
  }

  void note_held_out(const std::vector<int64_t>& visible, Monitor& monitor) const {
    std::vector<std::string> listed;
    bool too_few = false;
    for (const int64_t code : stats_.labels.classes) {
      int64_t all = 0;
      for (const Scan& scan : scans_) all += find_or(scan.summary.codes, code, 0);
      const int64_t held = all - visible[listed.size()];
      too_few |= held < kMinPointsToScore;
      listed.push_back(fmt::format("{} of {} {}", held, all, name_of(stats_.labels.names, code)));
    }
    monitor.note(fmt::format("{}: {}.", held_out_note("blocks"), fmt::join(listed, ", ")));
    if (!too_few) return;
    monitor.note(
        fmt::format("That is too few to score every class. Label more patches, or add a {} folder.",
                    fingerprint_.validation == Split::kNone ? "test" : "val"));
  }

  ScanSet set_;
  std::vector<Scan> scans_;  ///< until the crops take them over
  std::optional<Crops> crops_;
};

}  // namespace

std::unique_ptr<Dataset> open_scene_dataset(const DatasetRequest& request, Monitor& monitor) {
  ReadOptions reading = request.reading;
  reading.ignore_labels = !request.needs_labels;
  reading.ground_truth = request.needs_labels;
  return std::make_unique<SceneDataset>(request, ScanSet(request.path, reading), monitor);
}

}  // namespace pointveil::data
