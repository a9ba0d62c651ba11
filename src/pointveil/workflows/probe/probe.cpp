#include "pointveil/workflows/probe/probe.h"

#include "pointveil/run/run_report.h"

namespace pointveil {

Json probe(const ProbeRequest& request, Monitor& monitor) {
  if (request.c && !(*request.c > 0 && std::isfinite(*request.c)))
    throw UsageError("--c must be above 0, but is {}", *request.c);
  const ComputeScope scope(request.compute);
  const Pretrained run(request.run);
  Json result = run.recipe().input().takes_scans() ? probe_points(run, request, monitor)
                                                   : probe_shapes(run.model(), request, monitor);
  const std::string metric = result.contains("miou") ? "miou" : "accuracy";
  const Json control = result.value(metric == "miou" ? "untrained_miou" : "untrained", Json());
  if (control.is_number() && result[metric] < control) {
    result["warnings"].push_back(fmt::format(
        "The trained encoder scores below the untrained one ({} {:.1f} against {:.1f}). Before "
        "you use it, check with compare that it helps.",
        metric, result[metric].get<double>(), control.get<double>()));
  }
  for (const std::string& warning : run.warnings()) result["warnings"].push_back(warning);
  if (run.recipe().task().needs_labels()) return result;  // its report keeps the scores of its head
  return add_to_report(request.run, run.model(), request.data, result, {}, monitor);
}

}  // namespace pointveil
