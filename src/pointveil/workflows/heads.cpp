#include "pointveil/workflows/heads.h"

#include "pointveil/core/text.h"
#include "pointveil/io/format.h"
#include "pointveil/run/run_report.h"
#include "pointveil/tasks/detection/detections.h"

namespace pointveil {
namespace {

Head detector(const std::string& name, decltype(Head::evaluate) evaluate) {
  return {name, "detect", {name + "-small", name + "-small", name}, evaluate, predict_boxes};
}

const std::vector<Head>& all_heads() {
  static const std::vector<Head> heads{
      {"classify",
       "classify",
       {"classify-small", "classify-few", "classify"},
       evaluate_classes,
       predict_classes},
      {"parts", "parts", {"parts-small", "parts-small", "parts"}, evaluate_parts, predict_parts},
      {"segment",
       "segment",
       {"segment-small", "segment-few", "segment"},
       evaluate_scenes,
       predict_scenes},
      detector("votenet", evaluate_indoors),
      detector("groupfree", evaluate_indoors),
      detector("3detr", evaluate_indoors),
      detector("second", evaluate_outdoors),
      detector("centerpoint", evaluate_outdoors)};
  return heads;
}

}  // namespace

const Head& Head::named(const std::string& task, const std::string& head) {
  std::vector<std::string> tasks;
  std::vector<std::string> heads;
  for (const Head& known : all_heads()) {
    if (known.task == task && known.name == (head.empty() ? task : head)) return known;
    if (tasks.empty() || tasks.back() != known.task) tasks.push_back(known.task);
    if (known.task == task) heads.push_back(known.name);
  }
  if (heads.empty()) throw UsageError("unknown --task '{}': {}", task, suggest(task, tasks));
  if (heads.size() == 1) throw UsageError("--head is for the task detect");
  throw UsageError("unknown --head '{}': {}", head, suggest(head, heads));
}

const Head* Head::of(const Json& settings) {
  const auto found =
      std::ranges::find(all_heads(), settings["task"].value("name", ""), &Head::name);
  return found == all_heads().end() ? nullptr : &*found;
}

void check_passes(const SavedModel& model, const inference::Tiling& tiling, int64_t votes) {
  if (model.config.method().detects() &&
      (tiling.views != 1 || tiling.points != inference::Tiling().points))
    throw UsageError(
        "--views and --tile-points are not for detectors, whose windows are those of training");
  if (model.config.method().takes_scenes() ? votes == 0 : tiling.views == 1) return;
  throw UsageError("--views is for scans, and --votes for shapes");
}

double least_score(std::optional<double> given) {
  const double least = given.value_or(kDefaultMinScore);
  if (least >= 0 && least <= 1) return least;
  throw UsageError("--min-score must be from 0 to 1, but is {}", least);
}

Json evaluate(const EvaluateRequest& request, Monitor& monitor) {
  const ComputeScope scope(request.compute);
  const SavedModel model = SavedModel::load_finetuned(request.run);
  check_passes(model, request.tiling, request.votes);
  const Head& head = *Head::of(model.config.settings);
  if (request.iou && head.evaluate != evaluate_outdoors)
    throw UsageError("--iou is for the heads second and centerpoint");
  auto [scores, pictures] = head.evaluate(model, request, monitor);
  if (!model.caveat().empty()) scores["warnings"].push_back(model.caveat());
  add_to_report(request.run, model, request.data, scores, pictures, monitor);
  return scores;
}

Json predict(const PredictRequest& request, Monitor& monitor) {
  const ComputeScope scope(request.compute);
  const SavedModel model = SavedModel::load_finetuned(request.run);
  check_passes(model, request.tiling, request.votes);
  const Head& head = *Head::of(model.config.settings);
  if (head.task != "detect" &&
      (request.min_score || request.format == "json" || request.format == "kitti"))
    throw UsageError("--min-score, and the formats json and kitti, are for the task detect");
  if (head.name != "segment" && !(request.keep.empty() && request.unlabelled.empty())) {
    throw UsageError("--keep and --unlabelled are for the task segment");
  }
  if (head.name != "parts" && !request.category.empty())
    throw UsageError("--category is for the task parts");
  if (!request.format.empty() && (head.name == "classify" || io::is_supported(request.out)))
    throw UsageError(
        "--format is for a folder of labelled points: a file's is told by the end of --out");
  const auto work = [&] { return head.predict(model, request, monitor); };
  Json result = head.name == "classify" ? by_leader(work) : work();  // whose output is one file
  if (!model.caveat().empty()) result["warnings"].push_back(model.caveat());
  return result;
}

}  // namespace pointveil
