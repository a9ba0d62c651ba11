#pragma once

#include "pointveil/nn/layers.h"

namespace pointveil::nn {

/// A prediction branch of a detection head: layers of linear, batch norm and ReLU, then a plain
/// linear layer. Detection papers write it as FC(a, b) → n. If `dropout` is above 0, dropout
/// follows each ReLU.
class PredictionBranch : public Module {
 public:
  PredictionBranch(int64_t inputs, const std::vector<int64_t>& hidden, int64_t outputs,
                   double dropout = 0)
      : dropout_(dropout), out_(add<Linear>("out", hidden.back(), outputs, Init::kFanIn)) {
    for (const int64_t width : hidden) {
      hidden_.push_back(&add<NormedMlp>("hidden." + std::to_string(hidden_.size()),
                                        std::exchange(inputs, width), std::vector{width}));
    }
  }

  Tensor operator()(Tensor x) const {
    for (const NormedMlp* layer : hidden_) x = dropout((*layer)(x), is_training() ? dropout_ : 0);
    return out_(x);
  }

 private:
  double dropout_;
  std::vector<NormedMlp*> hidden_;
  Linear& out_;
};

}  // namespace pointveil::nn
