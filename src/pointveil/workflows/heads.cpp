#include "pointveil/workflows/heads.h"

#include "pointveil/core/text.h"
#include "pointveil/io/formats.h"
#include "pointveil/workflows/run_report.h"

namespace pointveil {
namespace {

void check_passes(const SavedModel& model, const inference::Tiling& tiling, int64_t votes) {
  if (model.config.method().takes_scenes() ? votes == 0 : tiling.views == 1) return;
  throw UsageError("--views is for scans, and --votes for shapes");
}

}  // namespace

const Head& Head::named(const std::string& name) {
  static const std::vector<Head> heads{
      {"classify",
       {"classify-small", "classify-few", "classify"},
       evaluate_classes,
       predict_classes},
      {"parts", {"parts-small", "parts-small", "parts"}, evaluate_parts, predict_parts},
      {"segment", {"segment-small", "segment-few", "segment"}, evaluate_scenes, predict_scenes}};
  std::vector<std::string> names;
  for (const Head& head : heads) {
    if (head.name == name) return head;
    names.push_back(head.name);
  }
  throw UsageError("unknown --task '{}': {}", name, suggest(name, names));
}

Json evaluate(const EvaluateRequest& request, Monitor& monitor) {
  const ComputeScope scope(request.compute);
  const SavedModel model = SavedModel::load_finetuned(request.run);
  check_passes(model, request.tiling, request.votes);
  auto [scores, pictures] = Head::of(model).evaluate(model, request, monitor);
  if (!model.caveat().empty()) scores["warnings"].push_back(model.caveat());
  add_to_report(request.run, model, request.data, scores, pictures, monitor);
  return scores;
}

Json predict(const PredictRequest& request, Monitor& monitor) {
  const ComputeScope scope(request.compute);
  const SavedModel model = SavedModel::load_finetuned(request.run);
  check_passes(model, request.tiling, request.votes);
  const Head& head = Head::of(model);
  if (head.name != "segment" && !(request.keep.empty() && request.unlabelled.empty())) {
    throw UsageError("--keep and --unlabelled are for the task segment");
  }
  if (head.name != "parts" && !request.category.empty())
    throw UsageError("--category is for the task parts");
  if (!request.format.empty() && (head.name == "classify" || io::is_supported(request.out)))
    throw UsageError(
        "--format is for a folder of labelled points: a file's is told by the end of --out");
  Json result = head.predict(model, request, monitor);
  if (!model.caveat().empty()) result["warnings"].push_back(model.caveat());
  return result;
}

}  // namespace pointveil
