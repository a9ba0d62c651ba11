#pragma once

#include "pointveil/inference/predictor.h"

namespace pointveil::inference {

/// Runs `predictor` on arrays in memory, which it reads as it would an .npz file of them.
///
/// `xyz` is [N, 3] or, for a model of shapes, [B, N, 3]. The output for a single shape has no batch
/// dimension. Codes are int64, and a point of a scan that is not labelled keeps the code it had.
Output predict_arrays(const Predictor& predictor, const Tensor& xyz, const NamedTensors& fields,
                      const std::string& category, Monitor& monitor);

}  // namespace pointveil::inference
