#include "pointveil/workflows/features.h"

#include <torch/utils.h>

#include "pointveil/core/error.h"
#include "pointveil/core/threads.h"
#include "pointveil/data/data_loader.h"
#include "pointveil/nn/layers.h"

namespace pointveil {
namespace {

Sample prepared(const FeatureExtractor& extractor, const data::Shape& shape) {
  Sample sample(extractor.input.for_inference(shape.points()));
  Random fixed("inference");
  extractor.encoder.prepare(sample, fixed);
  return sample;
}

}  // namespace

void for_each_batch(std::span<const data::Shape> shapes, int64_t points, const std::string& stage,
                    Monitor& monitor,
                    const std::function<void(int64_t, std::span<const data::Shape>)>& work) {
  // Enough to repay the packing of the weights, and few enough for many threads' memory.
  const int64_t batch = std::clamp<int64_t>(16384 / points, 1, 16);
  const int64_t count = std::ssize(shapes);
  for_each_with_progress((count + batch - 1) / batch, stage, monitor, [&](int64_t index) {
    const torch::NoGradGuard no_grad;
    const int64_t first = index * batch;
    work(first, shapes.subspan(first, std::min(batch, count - first)));
  });
}

Tensor FeatureExtractor::features(std::span<const data::Shape> shapes, const std::string& stage,
                                  Monitor& monitor) const {
  if (encoder.is_training()) encoder.eval();
  Tensor rows = at::empty({std::ssize(shapes), 2 * encoder.width()});
  for_each_batch(
      shapes, input.points, stage, monitor, [&](int64_t first, std::span<const data::Shape> some) {
        std::vector<Sample> samples;
        for (const data::Shape& shape : some) samples.push_back(prepared(*this, shape));
        rows.narrow(0, first, std::ssize(some)).copy_(encoder.encode(Batch(samples)).pooled());
      });
  if (!all_finite(rows)) {
    throw Error("the model's features are not finite: its training diverged");
  }
  return rows;
}

void FeatureExtractor::calibrate(std::span<const data::Shape> shapes, Monitor& monitor) const {
  constexpr int64_t kBatch = 16;
  const data::Sampler stream{.items = std::ssize(shapes), .batch = kBatch};
  const auto prepare = [&](int64_t item, Random&) { return prepared(*this, shapes[item]); };
  const int64_t passes = (std::ssize(shapes) + kBatch - 1) / kBatch;
  data::DataLoader loader(stream, prepare, 0, passes);
  nn::BatchNorm::calibrate(encoder, passes, [&](int64_t pass) {
    monitor.show_or_stop({"calibrating", pass, passes});
    encoder.encode(loader.next());
  });
  monitor.show({"calibrating", passes, passes});
}

}  // namespace pointveil
