#include "pointveil/workflows/probe/probe.h"

#include <cmath>

#include "pointveil/run/run_report.h"

namespace pointveil {

Json probe(const ProbeRequest& request, Monitor& monitor) {
  if (request.c && !(*request.c > 0 && std::isfinite(*request.c))) {
    throw UsageError("--c must be above 0, but is {}", *request.c);
  }
  const ComputeScope scope(request.compute);
  const Pretrained run(request.run);
  const SavedModel& model = run.model();
  Json result = model.config.method().takes_scenes() ? probe_points(run, request, monitor)
                                                     : probe_shapes(model, request, monitor);
  if (!model.caveat().empty()) result["warnings"].push_back(model.caveat());
  if (model.config.method().needs_labels) {
    result["warnings"].push_back(kFromLabelsWarning);  // and its report keeps its own scores
  } else {
    add_to_report(request.run, model, request.data, result, {}, monitor);
  }
  return result;
}

}  // namespace pointveil
