#include "pointveil/workflows/run_report.h"
#include "pointveil/workflows/scene_scores.h"

namespace pointveil {

Json evaluate(const EvaluateRequest& request, Monitor& monitor) {
  const ComputeScope scope(request.compute);
  SceneModel model(SavedModel::load_finetuned(request.run), request.tiling);
  Json result = score_scenes(model, request, monitor);
  if (!model.saved.caveat().empty()) result["warnings"].push_back(model.saved.caveat());
  add_to_report(request.run, model.saved, request.data, result, monitor);
  return result;
}

}  // namespace pointveil
