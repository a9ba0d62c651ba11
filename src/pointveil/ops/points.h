#pragma once

#include <string_view>

#include "pointveil/core/error.h"
#include "pointveil/core/tensor.h"
#include "pointveil/ops/arithmetic.h"

namespace pointveil::ops {

/// The CPU kernels index points with int32.
inline constexpr int64_t kMaxPoints = int64_t{1} << 30;

/// Throws unless `xyz` is float32 [N, 3] with finite values and N of at least 1.
inline void check_cloud(std::string_view op, std::string_view name, const Tensor& xyz) {
  if (xyz.dim() != 2 || xyz.size(1) != 3 || xyz.scalar_type() != at::kFloat) {
    throw Error("{}: {} must be float32 [N, 3], but is {} {}", op, name,
                c10::toString(xyz.scalar_type()), xyz.sizes());
  }
  if (xyz.size(0) < 1 || xyz.size(0) > kMaxPoints) {
    throw Error("{}: {} must hold 1 to {} points, but holds {}", op, name, kMaxPoints, xyz.size(0));
  }
  if (!all_finite(xyz)) {
    throw Error("{}: {} holds coordinates that are not finite", op, name);
  }
}

inline void check_same_device(std::string_view op, const Tensor& a, const Tensor& b) {
  if (a.device() != b.device())
    throw Error("{}: the clouds must be on one device, but are on {} and {}", op, a.device().str(),
                b.device().str());
}

/// Returns the pairwise squared distances [Q, N] between [Q, 3] and [N, 3]. The kernels add in the
/// same order, so they agree with it bit for bit.
inline Tensor squared_distances(const Tensor& queries, const Tensor& xyz) {
  const auto along = [&](int64_t axis) {
    return queries.select(-1, axis).unsqueeze(-1) - xyz.select(-1, axis).unsqueeze(-2);
  };
  const Tensor x = along(0);
  const Tensor y = along(1);
  const Tensor z = along(2);
  return POINTVEIL_SQUARED_LENGTH(x, y, z);
}

}  // namespace pointveil::ops
