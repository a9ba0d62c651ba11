#include "pointveil/nn/gpu/programs.h"
#include "pointveil/ops/gpu/launch.cuh"

namespace pointveil::ops::gpu {

template const char* launch_threads(const nn::gpu::Attending&, int64_t, void*);
template const char* launch_threads(const nn::gpu::AttendingBackward&, int64_t, void*);

}  // namespace pointveil::ops::gpu
