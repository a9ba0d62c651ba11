#include "pointveil/nn/local_attention.h"

#include <cmath>
#include <limits>

#include "pointveil/core/context.h"
#include "pointveil/core/error.h"
#include "pointveil/nn/local_kernel.h"
#include "pointveil/nn/recompute.h"

namespace pointveil::nn {
namespace {

Tensor attend_in_aten(const Tensor& q, const Tensor& k, const Tensor& v, const Tensor& tables,
                      const Neighbourhood& neighbourhood, int64_t heads,
                      const Tensor& dropout_mask) {
  const auto by_head = [&](const Tensor& x) { return x.unflatten(-1, {-1, heads}); };
  const Tensor axis_starts = at::arange(3, neighbourhood.rows.options()) * tables.size(2);
  const auto relative = [&](int64_t table) {  // [Q, k, C]
    return gather_rows(tables[table].flatten(0, 1), neighbourhood.bins + axis_starts).flatten(2);
  };
  const Tensor rows = neighbourhood.rows.clamp_min(0);
  const Tensor keys = gather_rows(k, rows);
  const Tensor logits = by_head(q.unsqueeze(1) * (keys + relative(0)) + keys * relative(1)).sum(2) /
                        std::sqrt(static_cast<double>(q.size(1)) / static_cast<double>(heads));
  Tensor weights = logits
                       .masked_fill(neighbourhood.rows.lt(0).unsqueeze(2),
                                    -std::numeric_limits<double>::infinity())
                       .softmax(1);
  if (dropout_mask.defined()) weights = weights * dropout_mask;
  return (by_head(gather_rows(v, rows) + relative(2)) * weights.unsqueeze(2)).sum(1).flatten(1);
}

/// Works on chunks of queries, with gradient checkpointing, to bound the memory of size Q x k x C.
Tensor reference_attention(const LocalKernel::Operands& in, const Neighbourhood& neighbourhood,
                           int64_t heads, const Tensor& dropout_mask) {
  constexpr int64_t kValuesPerChunk = 1 << 25;
  const int64_t step =
      std::max<int64_t>(1, kValuesPerChunk / (neighbourhood.rows.size(1) * in[0].size(1)));
  Tensors parts;
  for (int64_t first = 0; first < in[0].size(0); first += step) {
    const auto chunk_of = [=](const Tensor& tensor) {
      return tensor.defined() ? tensor.slice(0, first, first + step) : tensor;
    };
    parts.push_back(recomputed({chunk_of(in[0]), in[1], in[2], in[3]}, [=](const Tensors& x) {
      return attend_in_aten(x[0], x[1], x[2], x[3],
                            {chunk_of(neighbourhood.rows), chunk_of(neighbourhood.bins)}, heads,
                            chunk_of(dropout_mask));
    }));
  }
  return at::cat(parts);
}

bool lies_within(const Tensor& values, int64_t begin, int64_t end) {
  const auto [low, high] = values.aminmax();
  return low.item<int64_t>() >= begin && high.item<int64_t>() < end;
}

}  // namespace

int64_t PositionBins::count() const {
  return static_cast<int64_t>(std::ceil(2 * range / step)) + 1;
}

Neighbourhood Neighbourhood::find(const ops::Scenes& queries, const ops::Scenes& supports,
                                  int64_t k, const PositionBins& bins) {
  const Tensor rows = ops::nearest_in_scenes(queries, supports, k).rows;
  const Tensor offsets = gather_rows(supports.xyz, rows.clamp_min(0)) - queries.xyz.unsqueeze(1);
  offsets.add_(bins.range).div_(bins.step).clamp_(0, bins.count() - 1);
  return {rows, offsets.to(at::kShort)};
}

Tensor local_attention(const Tensor& q, const Tensor& k, const Tensor& v, const Tensor& tables,
                       const Neighbourhood& neighbourhood, int64_t heads,
                       const Tensor& dropout_mask) {
  const Tensor& rows = neighbourhood.rows;
  if (q.dim() != 2 || k.dim() != 2 || tables.dim() != 4 || rows.dim() != 2 || heads < 1 ||
      q.size(1) % (3 * heads) != 0 || k.size(1) != q.size(1) || v.sizes() != k.sizes() ||
      tables.sizes() != at::IntArrayRef{3, 3, tables.size(2), q.size(1) / 3} ||
      neighbourhood.bins.sizes() != at::IntArrayRef{q.size(0), rows.size(1), 3} ||
      rows.size(0) != q.size(0) ||
      (dropout_mask.defined() && dropout_mask.numel() != rows.numel() * heads)) {
    throw Error("local_attention: q {}, k {}, v {}, tables {} and rows {} do not fit {} heads",
                q.sizes(), k.sizes(), v.sizes(), tables.sizes(), rows.sizes(), heads);
  }
  if (!lies_within(rows, -1, k.size(0)) || !lies_within(neighbourhood.bins, 0, tables.size(2))) {
    throw Error(
        "local_attention: the neighbourhood has a support row or a position bin that is out of "
        "range");
  }
  if (suits_gpu_kernels(q))
    return gpu::local_kernel()({q, k, v, tables}, neighbourhood, heads, dropout_mask);
  if constexpr (kHasCpuKernels) {
    if (suits_cpu_kernels(q))
      return cpu::local_kernel()({q, k, v, tables}, neighbourhood, heads, dropout_mask);
  }
  return reference_attention({q, k, v, tables}, neighbourhood, heads, dropout_mask);
}

void LocalLayerOptions::declare(Settings& settings, const std::string& width_key) {
  settings.read(width_key, width, 3, 2048,
                "The width of the attention layers. It must be a multiple of three times `heads`.");
  settings.read("heads", heads, 1, 64, "The number of attention heads.");
  settings.read("feed_forward", feed_forward, 1, 8192,
                "The hidden width of each attention layer's feed-forward network.");
  settings.read("dropout", dropout, 0, 0.9, "The dropout rate in the attention layers.");
  settings.read("position_range", bins.range, 1, 1000,
                "The largest offset along an axis that the relative position encoding tells apart, "
                "in voxels.");
  settings.read("position_step", bins.step, 0.1, 100,
                "The quantisation step of the relative position encoding, in voxels.");
  settings.require(width % (3 * heads) == 0, width_key, "be a multiple of three times the heads");
}

LocalLayer::LocalLayer(const LocalLayerOptions& options)
    : options_(options),
      tables_(
          register_parameter("tables", at::zeros({3, 3, options.bins.count(), options.width / 3}))),
      qkv_(add<Linear>("qkv", options.width, 3 * options.width, Init::kXavier)),
      out_(add<Linear>("out", options.width, options.width, Init::kXavier)),
      norm1_(add<LayerNorm>("norm1", options.width)),
      widen_(add<Linear>("widen", options.width, options.feed_forward, Init::kFanIn)),
      narrow_(add<Linear>("narrow", options.feed_forward, options.width, Init::kFanIn)),
      norm2_(add<LayerNorm>("norm2", options.width)) {}

void LocalLayer::reset_parameters(Random& random) { tables_.normal_(0, 0.02, random.generator()); }

Tensor LocalLayer::project(const Tensor& x, int64_t part) const {
  return linear(x, qkv_.weight.chunk(3)[part], qkv_.bias.chunk(3)[part]);
}

Tensor LocalLayer::drop(const Tensor& x) const {
  return dropout(x, is_training() ? options_.dropout : 0);
}

LocalLayer::Memory LocalLayer::project_memory(const Tensor& supports) const {
  return {project(supports, 1), project(supports, 2)};
}

Tensor LocalLayer::operator()(const Tensor& queries, const Memory& memory,
                              const Neighbourhood& neighbourhood) const {
  return recomputable(Tensors{queries, memory.keys, memory.values},
                      [this, neighbourhood](const Tensors& x) {
                        return forward(x[0], {x[1], x[2]}, neighbourhood);
                      });
}

Tensor LocalLayer::forward(const Tensor& queries, const Memory& memory,
                           const Neighbourhood& neighbourhood) const {
  const Tensor dropout_mask =
      dropout_scale({queries.size(0), neighbourhood.rows.size(1), options_.heads},
                    is_training() ? options_.dropout : 0, queries.options());
  const Tensor attended = local_attention(project(queries, 0), memory.keys, memory.values, tables_,
                                          neighbourhood, options_.heads, dropout_mask);
  const Tensor x = norm1_(queries + drop(out_(attended)));
  return norm2_(x + drop(narrow_(drop(at::relu(widen_(x))))));
}

}  // namespace pointveil::nn
