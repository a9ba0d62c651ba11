#pragma once

#include "pointveil/core/settings.h"
#include "pointveil/nn/layers.h"
#include "pointveil/ops/neighbours.h"

namespace pointveil::nn {

/// How a relative position along one axis is quantised to a row of a position table. Lengths are in
/// voxels.
struct PositionBins {
  double range = 400;  ///< offsets beyond ±range are clamped to the first or the last row
  double step = 1;

  int64_t count() const;
};

/// The k nearest supports of each query, and their quantised relative positions. Supports are the
/// points that provide the keys and values.
struct Neighbourhood {
  Tensor rows;  ///< int64 [Q, k]; -1 where a scene has fewer than k supports
  Tensor bins;  ///< int16 [Q, k, 3]: table rows for (support - query)

  static Neighbourhood find(const ops::Scenes& queries, const ops::Scenes& supports, int64_t k,
                            const PositionBins& bins);
};

/// Local (kNN) attention with contextual relative position encoding (RPE). It returns [Q, C].
///
///     logit(i, j) = (q_i . k_j + q_i . rq_ij + k_j . rk_ij) / sqrt(C / heads)
///     out_i = the sum over j of softmax_j(logit) * dropout_mask(i, j) * (v_j + rv_ij)
///
/// q is [Q, C]; k and v are [S, C]. `tables` is [3 (q, k, v), 3 (x, y, z), bins, C / 3], and each
/// of rq, rk and rv concatenates one row for each axis. Channel c belongs to head c % heads.
/// `dropout_mask` is [Q, k, heads] from `dropout_scale`, or undefined. The kernels never
/// materialise a tensor of size Q x k x C.
Tensor local_attention(const Tensor& q, const Tensor& k, const Tensor& v, const Tensor& tables,
                       const Neighbourhood& neighbourhood, int64_t heads,
                       const Tensor& dropout_mask = {});

struct LocalLayerOptions {
  int64_t width = 96;
  int64_t heads = 4;
  int64_t feed_forward = 384;
  double dropout = 0.1;
  PositionBins bins;

  /// Declares the settings. The width is read from the key `width_key`.
  void declare(Settings& settings, const std::string& width_key);
};

/// A post-norm transformer layer that uses `local_attention`.
class LocalLayer : public Module {
 public:
  /// The keys and values of the supports. They can be reused for any number of queries.
  struct Memory {
    Tensor keys, values;
  };

  explicit LocalLayer(const LocalLayerOptions& options);

  /// Projects the supports' features [S, width] to keys and values.
  Memory project_memory(const Tensor& supports) const;

  /// Returns the updated features of `queries` [Q, width], with the same shape.
  Tensor operator()(const Tensor& queries, const Memory& memory,
                    const Neighbourhood& neighbourhood) const;

 private:
  void reset_parameters(Random& random) override;
  Tensor forward(const Tensor& queries, const Memory& memory,
                 const Neighbourhood& neighbourhood) const;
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
