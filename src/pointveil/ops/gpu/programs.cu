#include "pointveil/ops/gpu/launch.cuh"
#include "pointveil/ops/gpu/programs.h"

namespace pointveil::ops::gpu {

template const char* launch_threads(const NearestSearch&, int64_t, void*);
template const char* launch_threads(const BallSearch&, int64_t, void*);
template const char* launch_team(const FarthestSampling&, void*);

}  // namespace pointveil::ops::gpu
