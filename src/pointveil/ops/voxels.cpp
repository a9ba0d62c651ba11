#include "pointveil/ops/voxels.h"

#include "pointveil/core/context.h"
#include "pointveil/core/error.h"
#include "pointveil/ops/cpu/kernels.h"

namespace pointveil::ops {
namespace {

bool suits_kernels(const Tensor& keys) { return keys.is_cpu() && !context().reference; }

Tensor keys_of(const Tensor& x, const Tensor& y, const Tensor& z) {
  return z.add(y, voxel_key(0, 1, 0)).add(x, voxel_key(1, 0, 0));
}

void check_keys(std::string_view op, const Tensor& keys) {
  if (keys.dim() != 1 || keys.scalar_type() != at::kLong || keys.numel() == 0 ||
      keys.diff().le(0).any().item<bool>()) {
    throw Error("{}: voxels must be int64 [V] with V of at least 1, in ascending order", op);
  }
}

Voxelisation unique_voxels(const Tensor& keys) {
  if constexpr (kHasCpuKernels) {
    if (suits_kernels(keys)) return cpu::distinct_keys(keys.contiguous());
  }
  const auto [sorted, rows] = at::_unique(keys, /*sorted=*/true, /*return_inverse=*/true);
  return {sorted, rows};
}

}  // namespace

Tensor voxel_keys(const Tensor& xyz) {
  if (xyz.dim() != 2 || xyz.size(1) != 3 || xyz.size(0) == 0) {
    throw Error("voxels: points must be [N, 3] with N of at least 1, but are {}", xyz.sizes());
  }
  const auto [lowest, highest] = xyz.aminmax();
  if (!(lowest.item<double>() >= 0 && highest.item<double>() < kMaxVoxels)) {
    throw Error(
        "points span {:g} to {:g} voxels, and the limit is 0 to {}: remove far outliers, or use "
        "larger voxels",
        lowest.item<double>(), highest.item<double>(), kMaxVoxels);
  }
  const auto axes = xyz.to(at::kLong).unbind(1);
  return keys_of(axes[0], axes[1], axes[2]);
}

Tensor voxel_coordinates(const Tensor& keys) {
  const auto bits = [&](int64_t axis) { return keys.bitwise_right_shift((2 - axis) * kKeyBits); };
  return at::stack({bits(0), bits(1), bits(2)}, 1).bitwise_and((1 << kKeyBits) - 1);
}

Tensor Voxelisation::mean(const Tensor& values) const {
  const Tensor sums = at::zeros({keys.size(0), values.size(1)}, values.options());
  return sums.scatter_add(0, rows.unsqueeze(1).expand_as(values), values) /
         rows.bincount().unsqueeze(1);
}

Voxelisation voxelise(const Tensor& xyz) { return unique_voxels(voxel_keys(xyz)); }

Tensor strided_voxels(const Tensor& inputs, const Window& window) {
  check_keys("strided_voxels", inputs);
  if (window.stride != 2 || window.padding > 1 || window.size < 2 ||
      window.size > 2 + window.padding) {
    throw Error("strided_voxels: the window must have stride 2, and size 2, or 3 with padding 1");
  }
  // Along each axis an input feeds one output and, with a kernel size of 3, perhaps the one before.
  const Tensor padded = voxel_coordinates(inputs) + window.padding;
  const Tensor output_coordinates =
      (padded.unsqueeze(2) - at::arange(window.size - 1, inputs.options())).bitwise_right_shift(1);
  const auto along = [&](int64_t axis, at::IntArrayRef shape) {
    return output_coordinates.select(1, axis).reshape(shape);
  };
  const int64_t n = window.size - 1;
  return unique_voxels(
             keys_of(along(0, {-1, n, 1, 1}), along(1, {-1, 1, n, 1}), along(2, {-1, 1, 1, n}))
                 .flatten())
      .keys;
}

Tensor window_rows(const Tensor& inputs, const Tensor& outputs, const Window& window) {
  check_keys("window_rows", inputs);
  check_keys("window_rows", outputs);
  if constexpr (kHasCpuKernels) {
    if (suits_kernels(inputs)) {
      return cpu::window_rows(inputs.contiguous(), outputs.contiguous(), window);
    }
  }
  const Tensor steps = at::arange(window.size, inputs.options()) - window.padding;
  const Tensor kernel_offsets =
      keys_of(steps.view({-1, 1, 1}), steps.view({-1, 1}), steps).flatten();
  const Tensor input_keys = outputs.unsqueeze(1) * window.stride + kernel_offsets;
  const Tensor rows = at::searchsorted(inputs, input_keys).clamp_max(inputs.size(0) - 1);
  return at::where(gather_rows(inputs, rows) == input_keys, rows, -1).to(at::kInt);
}

}  // namespace pointveil::ops
