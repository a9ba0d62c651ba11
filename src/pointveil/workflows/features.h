#pragma once

#include <span>
#include <string>

#include "pointveil/core/monitor.h"
#include "pointveil/data/objects/shapes.h"
#include "pointveil/encoders/encoder.h"
#include "pointveil/transforms/shape.h"

namespace pointveil {

/// Calls `work(first row, some shapes)` without gradients. Each thread takes whole batches, which
/// spares the waits of sharing every op. `points` are those that the model takes of a shape.
void for_each_batch(std::span<const data::Shape> shapes, int64_t points, const std::string& stage,
                    Monitor& monitor,
                    const std::function<void(int64_t, std::span<const data::Shape>)>& work);

/// A frozen encoder, and how it takes its shapes.
struct FeatureExtractor {
  Encoder& encoder;
  transforms::ShapeInput input;

  /// A row of `Encoding::pooled` for each shape: [shapes, 2 * width]. No row depends on another.
  Tensor features(std::span<const data::Shape> shapes, const std::string& stage,
                  Monitor& monitor) const;

  /// Sets the encoder's batch norms to the statistics of `shapes`.
  void calibrate(std::span<const data::Shape> shapes, Monitor& monitor) const;
};

}  // namespace pointveil
