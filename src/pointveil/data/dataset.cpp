#include "pointveil/data/dataset.h"

#include "pointveil/core/text.h"
#include "pointveil/data/detection/detection_dataset.h"
#include "pointveil/data/objects/object_dataset.h"
#include "pointveil/data/scenes/scene_dataset.h"

namespace pointveil::data {

Json stored_form(const ReadOptions& reading) {
  Json stored{{"unit", reading.unit},
              {"label_field", reading.label_field},
              {"colour_bits", reading.colour_bits}};
  if (!reading.columns.empty()) stored["columns"] = reading.columns;
  if (!reading.up.empty()) stored["up"] = reading.up;
  if (!reading.map.empty()) stored["map"] = reading.map.rules();
  return stored;
}

std::unique_ptr<Dataset> Dataset::open(transforms::DataKind kind, const DatasetRequest& request,
                                       Monitor& monitor) {
  if (kind == transforms::DataKind::kObjects) return open_object_dataset(request, monitor);
  // Pre-training on frames needs no boxes, so it takes crops of any scans.
  if (kind == transforms::DataKind::kFrames && request.needs_labels)
    return open_detection_dataset(request, monitor);
  return open_scene_dataset(request, monitor);
}

Dataset::Dataset(DatasetRequest request, const DatasetIndex& index)
    : request_(std::move(request)),
      budget_(LabelBudget::parse(request_.labels)),
      fingerprint_{.synthetic = index.synthetic(), .variant = index.variant} {
  if (!request_.needs_labels) return;
  const std::vector<Split> splits = index.splits();
  // A benchmark's only split is trained on, whatever its name.
  const bool has_val = splits.size() > 1 && contains(splits, Split::kVal);
  fingerprint_.holds_out =
      (request_.hold_out && !index.has_splits()) || (request_.validate && !has_val);
  Monitor silent;
  if (has_val) fingerprint_.validation = Split::kVal;
  if (fingerprint_.holds_out) fingerprint_.validation = index.training_split(silent);
}

std::string Dataset::held_out_note(std::string_view items) const {
  return fingerprint_.validation == Split::kNone
             ? fmt::format("The data has no splits, so {} are held out for evaluate", items)
             : fmt::format("The data has no val split, so {} are held out for validation", items);
}

std::optional<LabelList> Dataset::find_label_list(const DatasetIndex& index, bool of_boxes,
                                                  Monitor& monitor) {
  std::optional<LabelList> list = LabelList::find(budget_, index, of_boxes);
  if (!list) return list;
  monitor.note(fmt::format("Using the labels that {} lists.", list->name));
  fingerprint_.label_list = fmt::format("{:016x}", list->hash());
  return list;
}

}  // namespace pointveil::data
