#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "pointveil/core/batch.h"
#include "pointveil/core/random.h"
#include "pointveil/nn/module.h"
#include "pointveil/ops/neighbours.h"

namespace pointveil {

/// An encoder's features at positions that a head chose.
struct QueryFeatures {
  Tensor features;                   ///< [Q, query_width]
  std::vector<Tensor> aux_features;  ///< earlier forms of them, for deep supervision
};

/// The tokens of a batch, packed sample after sample.
struct Encoding {
  Tensor features;   ///< [T, width]
  Tensor positions;  ///< [T, 3]
  Tensor offsets;    ///< int64 [B + 1], as in `Batch::offsets`

  /// Of encoders of scenes, and valid while the encoder lives. No query affects another.
  std::function<QueryFeatures(const ops::Scenes& positions)> query;

  /// Like `query`, for heads that find whole objects, where that tells only of a point's voxel.
  std::function<QueryFeatures(const ops::Scenes& positions)> wide_query;

  /// Earlier forms of the tokens, each [T, its width], where the encoder declares any.
  std::function<std::vector<Tensor>()> aux_tokens;

  /// The features at any positions: by `query`, or else interpolated between the nearest tokens.
  Tensor at(const ops::Scenes& places) const;

  /// What surrounds each place, at all scales: [Q, surroundings_width].
  QueryFeatures around(const ops::Scenes& places) const {
    return (wide_query ? wide_query : query)(places);
  }

  /// Each sample's token maximum and token mean, side by side: [B, 2 * width].
  Tensor pooled() const;
};

struct AuxTokenLayer {
  int64_t width;
  bool normalised;
};

/// A token that a classifier learns, for the encoder to gather a shape's class in. Each is [width].
struct ClassToken {
  Tensor value, position;
};

/// Turns points into tokens. Heads size themselves from `width`, so any encoder serves any head.
class Encoder : public nn::Module {
 public:
  /// Adds to `sample` what `encode` needs to see its whole cloud. It reads no weights, and the
  /// loader calls it on several threads at once.
  virtual void prepare(Sample& sample, Random& random) const = 0;
  virtual Encoding encode(const Batch& batch) const = 0;

  /// One cloud, which is a model's input, prepared for inference: it depends on the cloud alone.
  Batch inference_batch(const PointCloud& cloud) const;

  /// A vector for each sample, to classify it by: [B, 2 * width].
  virtual Tensor summarise(const Batch& batch, const ClassToken& /*token*/) const {
    return encode(batch).pooled();
  }
  virtual bool takes_class_token() const { return false; }

  /// Makes these columns of the points' features count for nothing until training gives them
  /// weight. Only encoders of scenes have such columns.
  virtual void mute_inputs(const std::vector<int64_t>& /*columns*/) {}

  /// The path of the one weight whose shape follows the points' features, if there is one.
  virtual std::string stem_weight() const { return {}; }

  /// The features at the points `rows` (int64 [Q]) of one scene, which is a model's input, after
  /// `head(features, rows)`. They go through it some at a time, to bound the memory, and come back
  /// to the CPU.
  Tensor describe_points(const PointCloud& scene, const Tensor& rows,
                         const std::function<Tensor(const Tensor&, const Tensor&)>& head) const;

  /// Whether `Encoding::query` tells neighbouring points apart, as semantic segmentation and
  /// per-point embeddings need. An encoder with only a few tokens for a whole scene does not.
  virtual bool has_point_features() const { return true; }

  /// The side of the coarsest voxels, in input voxels. Shifting a scene by a multiple of it leaves
  /// the voxel grids of all levels aligned. It is 1 for an encoder without a voxel grid.
  virtual int64_t stride() const { return 1; }

  virtual int64_t width() const = 0;
  virtual int64_t query_width() const { return width(); }
  virtual int64_t surroundings_width() const { return query_width(); }
  virtual std::vector<int64_t> aux_widths() const { return {}; }
  /// The taps fall into runs of so many: one for each round of a level's attention.
  virtual int64_t aux_rounds() const { return 1; }
  virtual std::vector<AuxTokenLayer> aux_tokens() const { return {}; }
  /// The cost of one whole sample in the linear layers, as the method describes them. Nothing
  /// where it depends on the sample.
  virtual std::optional<int64_t> multiply_adds() const { return std::nullopt; }
};

/// Builds an encoder, with weights that are neither drawn nor loaded.
using EncoderMaker = std::function<std::shared_ptr<Encoder>()>;

}  // namespace pointveil
