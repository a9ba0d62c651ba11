#include "pointveil/nn/point_layers.h"

namespace pointveil::nn {

MiniPointNet::MiniPointNet(std::span<const int64_t, 3> widths, int64_t outputs)
    : local_(add<PointMlp>("local", 3, widths[0], widths[1])),
      fused_(add<PointMlp>("fused", 2 * widths[1], widths[2], outputs)) {}

Tensor MiniPointNet::operator()(const Tensor& patches) const {
  const Tensor hidden = local_.norm_relu(local_.in(patches));
  const Tensor pooled = linear_max(hidden, local_.out.weight, local_.out.bias);

  // fused.in([pooled, local.out(hidden)]) is the sum of two GEMMs. The first is the same for a
  // whole patch. The second is two linear layers in a row, which fold into one.
  const auto halves = fused_.in.weight.chunk(2, 1);
  const Tensor per_patch =
      linear(pooled, halves[0], fused_.in.bias + halves[1].mv(local_.out.bias));
  const Tensor both = linear(hidden, halves[1].mm(local_.out.weight), per_patch);

  return linear_max(fused_.norm_relu(both), fused_.out.weight, fused_.out.bias);
}

Tensor SetAbstraction::operator()(const Tensor& groups) const {
  const Tensor rows = NormedMlp::operator()(groups.flatten(0, 1));
  return group_max(
      rows, at::arange(rows.size(0), rows.options().dtype(at::kLong)).view({groups.size(0), -1}));
}

Tensor Merge::operator()(const Tensor& tokens, const Tensor& groups) const {
  // The MLP treats each token alone, so it runs once before gathering, not k times after. Its
  // batch norm then counts each token as often as it is gathered.
  const Tensor multiplicity = at::bincount(groups.flatten(), {}, tokens.size(0));
  return group_max(out(norm_relu(in(tokens), multiplicity)), groups);
}

Fuse::Fuse(int64_t skip_width, int64_t coarse_width)
    : project_(add<Linear>("project.0", skip_width + coarse_width, skip_width)),
      project_norm_gelu_(add<BatchNorm>("project.1", skip_width, Activation::kGelu)),
      in_(add<Linear>("residual.0", skip_width, skip_width)),
      in_norm_gelu_(add<BatchNorm>("residual.1", skip_width, Activation::kGelu)),
      out_(add<Linear>("residual.3", skip_width, skip_width)),
      out_norm_(add<BatchNorm>("residual.4", skip_width, Activation::kNone)) {}

Tensor Fuse::operator()(const Tensor& skip, const Tensor& upsampled) const {
  const Tensor x = project_norm_gelu_(project_(at::cat({skip, upsampled}, 1)));
  return at::gelu(x + out_norm_(out_(in_norm_gelu_(in_(x)))));
}

}  // namespace pointveil::nn
