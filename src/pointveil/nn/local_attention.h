#pragma once

#include "pointveil/core/settings.h"
#include "pointveil/nn/layers.h"
#include "pointveil/ops/neighbours.h"

namespace pointveil::nn {

/// How an offset along one axis picks a row of a position table. Lengths are in voxels.
struct PositionBins {
  double range = 400;  ///< offsets beyond it share the first or the last row
  double step = 1;

  int64_t count() const;
};

/// The supports that each query attends to, and where they lie from it.
struct Neighbourhood {
  Tensor rows;  ///< int64 [Q, k]; -1 where a scene has fewer than k supports
  Tensor bins;  ///< int16 [Q, k, 3]: table rows for (support - query)

  static Neighbourhood find(const ops::Scenes& queries, const ops::Scenes& supports, int64_t k,
                            const PositionBins& bins);
};

/// Attention over each query's neighbours, with contextual relative position encoding: [Q, C].
///
///     logit(i, j) = (q_i . k_j + q_i . rq_ij + k_j . rk_ij) / sqrt(C / heads)
///     out_i = the sum over j of softmax_j(logit) * kept(i, j) * (v_j + rv_ij)
///
/// q is [Q, C]; k and v are [S, C]. `tables` is [3 (q, k, v), 3 (x, y, z), bins, C / 3], and an r
/// is its three axes' rows side by side. Channel c belongs to head c % heads. `kept` is dropout's
/// scale, [Q, k, heads], or undefined. The kernels never hold anything of size Q x k x C.
Tensor local_attention(const Tensor& q, const Tensor& k, const Tensor& v, const Tensor& tables,
                       const Neighbourhood& around, int64_t heads, const Tensor& kept = {});

struct LocalLayerOptions {
  int64_t width = 96;
  int64_t heads = 4;
  int64_t feed_forward = 384;
  double dropout = 0.1;
  PositionBins bins;

  /// Reads the width from `width_key`.
  void declare(Settings& settings, const std::string& width_key);
};

/// A post-norm transformer layer of `local_attention`.
class LocalLayer : public Module {
 public:
  /// What the layer asks of the supports, which serves any number of queries.
  struct Memory {
    Tensor keys, values;
  };

  explicit LocalLayer(const LocalLayerOptions& options);

  Memory remember(const Tensor& supports) const;

  /// [Q, width] to [Q, width].
  Tensor operator()(const Tensor& queries, const Memory& memory, const Neighbourhood& around) const;

 private:
  void reset_parameters(Random& random) override;
  Tensor forward(const Tensor& queries, const Memory& memory, const Neighbourhood& around) const;
  Tensor project(const Tensor& x, int64_t part) const;
  Tensor drop(const Tensor& x) const;

  LocalLayerOptions options_;
  Tensor tables_;
  Linear& qkv_;
  Linear& out_;
  LayerNorm& norm1_;
  Linear& widen_;
  Linear& narrow_;
  LayerNorm& norm2_;
};

}  // namespace pointveil::nn
