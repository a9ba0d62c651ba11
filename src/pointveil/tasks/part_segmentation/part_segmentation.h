#pragma once

#include <vector>

#include "pointveil/core/settings.h"
#include "pointveil/nn/layers.h"
#include "pointveil/tasks/task.h"

namespace pointveil {

/// The defaults are Point-MAE's.
struct PartOptions {
  std::vector<int64_t> classes;
  std::vector<int64_t> parts;
  std::vector<int64_t> owners;
  std::vector<int64_t> point_widths{1536, 1024};
  std::vector<int64_t> hidden{512, 256};
  double dropout = 0.5;
  double category_dropout = 0;
  int64_t queries = 2048;

  void declare(Settings& settings);

  /// The indices of the outputs that are parts of this category.
  std::vector<int64_t> outputs_of_category(int64_t category) const;
  /// Maps part `codes` (int64 [N]) to output indices. A code that the category lacks becomes -1.
  Tensor rows_of(const Tensor& codes, int64_t category) const;
};

/// Part segmentation: it gives each point of a shape one of the parts of the shape's category.
///
/// A cloud has the field "class" (int64: an index into `classes`, or -1 if it is not known) and, in
/// training, "part" (int64: a code of `parts`, or -1).
class PartSegmentation : public Task {
 public:
  PartSegmentation(const std::shared_ptr<Encoder>& encoder, PartOptions options);

  void prepare(Sample& sample, Random& random) const override;
  Losses losses(const Batch& batch) override;
  LossCounts counts(const Batch& batch) override;
  std::vector<Picture> illustrate(const Batch& batch) override;

  const PartOptions& options() const { return options_; }

  /// Returns the logits [Q, parts], on the CPU, at `positions` [Q, 3] in the coordinates of
  /// `shape`, which is already transformed into a model's input.
  Tensor part_logits(const PointCloud& shape, const Tensor& positions) const;

  /// The softmax of `logits` [Q, parts] over the parts of the category, with 0 for all other parts.
  Tensor probabilities(const Tensor& logits, int64_t category) const;
  /// The category whose parts have the highest total probability over a shape's points.
  int64_t likeliest_category(const Tensor& logits) const;

 private:
  /// Encodes the batch, and concatenates the auxiliary tokens with the final ones.
  Encoding tokens_of(const Batch& batch) const;
  /// `features` are those of `tokens` at the queries.
  Tensor logits(const Encoding& tokens, const Tensor& features, const ops::Scenes& queries,
                const Tensor& categories) const;

  PartOptions options_;
  int64_t token_width_;
  std::vector<nn::LayerNorm*> aux_norms_;  ///< null for tokens that are normalised already
  nn::Linear& category_;
  nn::BatchNorm& category_norm_;
  nn::NormedMlp& point_;
  nn::MlpHead& head_;
};

}  // namespace pointveil
