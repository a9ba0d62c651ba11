#pragma once

#include <vector>

#include "pointveil/nn/local_attention.h"

namespace pointveil {

struct QNetOptions {
  nn::LocalLayerOptions layer;
  int64_t neighbours = 32;
  int64_t rounds = 3;
};

/// EQ-Net's query network. It computes a feature at any position by kNN cross-attention to the
/// supports, which are the voxels of one level.
class QNet : public nn::Module {
 public:
  /// The supports after `refine`. Queries do not change them.
  struct Supports {
    ops::Scenes positions;
    Tensor features;                               ///< [S, width], as the last round sees them
    std::vector<nn::LocalLayer::Memory> memories;  ///< the keys and values of each round
  };

  QNet(int64_t inputs, const QNetOptions& options);

  /// Projects `features` [S, inputs] to the width, and updates them by self-attention between the
  /// rounds.
  Supports refine(const Tensor& features, const ops::Scenes& positions) const;

  /// Returns the queries' features after each round, each [Q, width]. No query affects another.
  std::vector<Tensor> query(const ops::Scenes& queries, const Supports& supports) const;

 private:
  QNetOptions options_;
  nn::NormedMlp& adapter_;
  nn::Linear& project_;
  nn::LayerNorm& norm_;
  std::vector<nn::LocalLayer*> cross_, self_;
};

}  // namespace pointveil
