#include "pointveil/io/format.h"
#include "pointveil/run/checkpoint.h"
#include "pointveil/workflows/commands.h"

namespace pointveil {

Json predict(const PredictRequest& request, Monitor& monitor) {
  const ComputeScope scope(request.compute);
  const SavedModel model = SavedModel::load_finetuned(request.run);
  const TaskSpec& task = model.config.recipe.task();
  task.check_flags({{"--keep", !request.keep.empty()},
                    {"--unlabelled", !request.unlabelled.empty()},
                    {"--category", !request.category.empty()},
                    {"--min-score", request.min_score.has_value()}});
  if (task.data != DataKind::kFrames && (request.format == "json" || request.format == "kitti"))
    throw UsageError("--format {} is for the boxes of a detector", request.format);
  if (!request.format.empty() && io::is_supported(request.out))
    throw UsageError(
        "--format is for a folder of labelled points: a file's is told by the end of --out");

  const auto predictor = model.predictor({model.config.reading_for(request.reading), request.tiling,
                                          request.votes, request.min_score});
  Json result = task.writer(*predictor,
                            {request.inputs, request.out, request.format, request.keep,
                             request.unlabelled, request.category, request.overwrite},
                            monitor);
  for (const std::string& warning : model.warnings()) result["warnings"].push_back(warning);
  return result;
}

}  // namespace pointveil
