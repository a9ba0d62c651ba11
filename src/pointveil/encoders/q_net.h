#pragma once

#include <vector>

#include "pointveil/nn/local_attention.h"

namespace pointveil {

struct QNetOptions {
  nn::LocalLayerOptions layer;
  int64_t neighbours = 32;
  int64_t rounds = 3;
};

/// Gives a feature at any position, by attending to the nearest of one level's voxels.
class QNet : public nn::Module {
 public:
  /// The supports as each round sees them. Queries do not change them.
  struct Supports {
    ops::Scenes positions;
    Tensor features;  ///< of the last round
    std::vector<nn::LocalLayer::Memory> memories;
  };

  QNet(int64_t inputs, const QNetOptions& options);

  /// Adapts `features` [S, inputs], and refines them by self-attention between the rounds.
  Supports refine(const Tensor& features, const ops::Scenes& positions) const;

  /// The queries' features after each round, each [Q, width]. No query affects another.
  std::vector<Tensor> answer(const ops::Scenes& queries, const Supports& supports) const;

 private:
  QNetOptions options_;
  nn::NormedMlp& adapter_;
  nn::Linear& project_;
  nn::LayerNorm& norm_;
  std::vector<nn::LocalLayer*> cross_, self_;
};

}  // namespace pointveil
