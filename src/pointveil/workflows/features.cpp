#include "pointveil/workflows/features.h"

#include <torch/utils.h>

#include <ranges>

#include "pointveil/core/error.h"
#include "pointveil/data/loader.h"
#include "pointveil/data/sample_stream.h"
#include "pointveil/nn/layers.h"

namespace pointveil {
namespace {

constexpr int64_t kBatch = 16;

Sample prepared(const FeatureExtractor& extractor, const data::Shape& shape) {
  Sample sample(extractor.input.for_inference(shape.points()));
  Random fixed("inference");
  extractor.encoder.prepare(sample, fixed);
  return sample;
}

int64_t batches_of(std::span<const data::Shape> shapes) {
  return (std::ssize(shapes) + kBatch - 1) / kBatch;
}

}  // namespace

Tensor FeatureExtractor::features(std::span<const data::Shape> shapes, const std::string& stage,
                                  Monitor& monitor) const {
  const auto make = [&](int64_t index) {
    std::vector<Sample> samples;
    for (const data::Shape& shape :
         shapes | std::views::drop(index * kBatch) | std::views::take(kBatch)) {
      samples.push_back(prepared(*this, shape));
    }
    return Batch(samples);
  };
  data::Loader loader(make, 0, batches_of(shapes));

  const torch::NoGradGuard no_grad;
  encoder.eval();
  Tensor rows = at::empty({std::ssize(shapes), 2 * encoder.width()});
  for (int64_t first = 0; first < rows.size(0); first += kBatch) {
    monitor.show_or_stop({stage, first, rows.size(0)});
    rows.slice(0, first, first + kBatch).copy_(encoder.encode(loader.next()).pooled());
  }
  monitor.show({stage, rows.size(0), rows.size(0)});
  if (!all_finite(rows)) {
    throw Error("the model's features are not finite: its training diverged");
  }
  return rows;
}

void FeatureExtractor::calibrate(std::span<const data::Shape> shapes, Monitor& monitor) const {
  const data::SampleStream stream{.items = std::ssize(shapes), .batch = kBatch};
  const auto prepare = [&](int64_t item, Random&) { return prepared(*this, shapes[item]); };
  const int64_t passes = batches_of(shapes);
  data::Loader loader([&](int64_t index) { return stream.make(index, prepare); }, 0, passes);
  nn::BatchNorm::calibrate(encoder, passes, [&](int64_t pass) {
    monitor.show_or_stop({"calibrating", pass, passes});
    encoder.encode(loader.next());
  });
  monitor.show({"calibrating", passes, passes});
}

}  // namespace pointveil
