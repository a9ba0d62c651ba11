#pragma once

#include "pointveil/core/json.h"
#include "pointveil/data/data_stats.h"
#include "pointveil/data/hold_out.h"
#include "pointveil/data/labels/label_list.h"
#include "pointveil/data/provenance.h"
#include "pointveil/transforms/input_options.h"

namespace pointveil::data {

/// What a run asks of its training data.
struct DatasetRequest {
  std::string path;  ///< a folder, a file, or a generated set such as "demo:shapes"
  ReadOptions reading;
  std::vector<std::string> classes;  ///< the codes or names of `--classes`; all, if empty
  std::string labels = "all";        ///< the label budget, as `LabelBudget` spells it
  bool hold_out = false;             ///< keep a fifth for `evaluate`, if the data has no splits
  bool validate = false;             ///< keep a fifth for validation, if it has no `val` split

  // These follow from the recipe.
  bool needs_labels = false;
  bool needs_parts = false;
  std::vector<int64_t> recipe_classes;  ///< used unless `classes` is given
  ClassNames known_classes;  ///< of a head that is kept; `classes` may name them without labels
  int64_t seed = 0;
  HoldOutSeed hold_out_seed;
  bool is_resumed = false;  ///< the scans were accepted before, so they are not checked again
};

/// The read options that a run stores, and that are part of its data's hash.
Json stored_form(const ReadOptions& reading);

/// Identifies the data that a run trains on, so that it is never resumed on other data.
struct Fingerprint {
  std::string hash;  ///< of the content, whatever the files' names
  int64_t samples = 0;
  int64_t files = 0;  ///< of scans
  bool synthetic = false;
  bool holds_out = false;           ///< a part was in fact held out
  double block_side = 0;            ///< in metres, if blocks of scans were held out
  std::string label_list;           ///< the hash of the list that chose the labels, if one did
  std::string variant;              ///< of a benchmark that has several
  CodeMap merged;                   ///< the codes that were merged because they share a name
  std::optional<Split> validation;  ///< the split to validate on; it is not stored
};

/// The training split of a data set. Items are ordered by their content, so renaming or moving
/// files changes no result.
///
/// Opening one reads and measures the data. Its items exist once `configure` has given it the input
/// options, as some of those (the voxel size) are themselves fitted to the measurements.
class Dataset {
 public:
  static std::unique_ptr<Dataset> open(transforms::DataKind kind, const DatasetRequest& request,
                                       Monitor& monitor);
  virtual ~Dataset() = default;

  const DataStats& stats() const { return stats_; }
  /// Tells it, before `configure`, the model's classes with those that are kept from another run.
  void set_model_classes(LabelMap labels) { model_classes_ = std::move(labels); }
  virtual void configure(const transforms::InputOptions& /*input*/, Monitor& /*monitor*/) {}

  int64_t size() const { return fingerprint_.samples; }
  /// The number of distinct places whose labels the training sees. Only scenes have them.
  virtual int64_t labelled_places() const { return 0; }
  /// A shape, or a random crop of a scan, before augmentation. Any thread may call it.
  virtual PointCloud get(int64_t item, Random& random) const = 0;
  const Fingerprint& fingerprint() const { return fingerprint_; }
  const Provenance& provenance() const { return provenance_; }

 protected:
  Dataset(DatasetRequest request, const DatasetIndex& index);
  void set_hash(uint64_t hash) { fingerprint_.hash = fmt::format("{:016x}", hash); }
  /// Says why `items`, such as "3 shapes", are held out. It has no full stop.
  std::string held_out_note(std::string_view items) const;
  /// The list that stands for the label budget, if there is one. The fingerprint records it.
  std::optional<LabelList> find_label_list(const DatasetIndex& index, bool of_boxes,
                                           Monitor& monitor);

  DatasetRequest request_;
  LabelBudget budget_;
  DataStats stats_;
  std::optional<LabelMap> model_classes_;
  Fingerprint fingerprint_;
  Provenance provenance_;
};

}  // namespace pointveil::data
