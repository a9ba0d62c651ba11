#pragma once

#include "pointveil/core/random.h"

namespace pointveil::transforms {

/// Elastic distortion: displaces `xyz` [N, 3], which must be centred near the origin, by a smooth
/// random field. The field's nodes are 2 x `granularity` apart, and the displacement along each
/// axis has a standard deviation of about `magnitude` / 10.
Tensor distort_elastically(const Tensor& xyz, double granularity, double magnitude, Random& random);

}  // namespace pointveil::transforms
