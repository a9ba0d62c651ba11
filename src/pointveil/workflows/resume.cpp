#include "pointveil/run/training.h"
#include "pointveil/workflows/commands.h"

namespace pointveil {

Json resume(const ResumeRequest& request, Monitor& monitor) {
  const ComputeScope scope(request.compute);
  return resume_run({request.run}, request.data, request.compute, monitor);
}

}  // namespace pointveil
