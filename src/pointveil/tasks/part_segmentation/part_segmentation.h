#pragma once

#include <vector>

#include "pointveil/core/settings.h"
#include "pointveil/nn/layers.h"
#include "pointveil/tasks/task.h"

namespace pointveil {

/// The defaults are Point-MAE's. The three lists of codes are taken from the data.
struct PartOptions {
  std::vector<int64_t> classes;  ///< the categories of shapes
  std::vector<int64_t> parts;    ///< a code for each output ...
  std::vector<int64_t> owners;   ///< ... and its category, as a row of `classes`
  std::vector<int64_t> point_widths{1536, 1024};
  std::vector<int64_t> hidden{512, 256};
  double dropout = 0.5;
  double category_dropout = 0;  ///< the chance of hiding the category, to learn to guess it
  int64_t queries = 2048;       ///< points of each shape that a step asks about

  void declare(Settings& settings);

  std::vector<int64_t> rows_owned_by(int64_t category) const;
  /// The output of each of `codes` (int64 [N]) in a shape of this category; -1 where there is none.
  Tensor rows_of(const Tensor& codes, int64_t category) const;
};

/// Gives each point of a shape one of the parts of the shape's category.
///
/// A cloud has the field "class" (int64: a row of `classes`, or -1 if it is not known) and, in
/// training, "part" (int64: a code of `parts`, or -1).
class PartSegmentation : public Task {
 public:
  PartSegmentation(const std::shared_ptr<Encoder>& encoder, PartOptions options);

  void prepare(Sample& sample, Random& random) const override;
  Losses losses(const Batch& batch) override;
  LossCounts counts(const Batch& batch) override;
  std::vector<Picture> illustrate(const Batch& batch) override;

  const PartOptions& options() const { return options_; }

  /// The logits at `places` [Q, 3] in the frame of `shape`, which is a model's input: [Q, parts].
  Tensor score_places(const PointCloud& shape, const Tensor& places) const;

  /// Each point's probabilities among the parts of the category, and 0 for the others.
  Tensor probabilities(const Tensor& logits, int64_t category) const;
  /// The category whose parts are the likeliest over the points of a whole shape.
  int64_t likeliest_category(const Tensor& logits) const;

 private:
  /// With the taps beside the features.
  Encoding tokens_of(const Batch& batch) const;
  /// `features` are those of `tokens` at the queries.
  Tensor logits(const Encoding& tokens, const Tensor& features, const ops::Scenes& queries,
                const Tensor& categories) const;

  PartOptions options_;
  int64_t token_width_;
  std::vector<nn::LayerNorm*> aux_norms_;  ///< null where a tap is normalised already
  nn::Linear& category_;
  nn::BatchNorm& category_norm_;
  nn::NormedMlp& point_;
  nn::MlpHead& head_;
};

}  // namespace pointveil
