#include "pointveil/tasks/classification/classification.h"

#include <limits>
#include <numbers>

#include "pointveil/core/error.h"
#include "pointveil/tasks/kept_classes.h"
#include "pointveil/tasks/losses.h"
#include "pointveil/tasks/pictures.h"

namespace pointveil {
namespace {

constexpr int64_t kSizeFeatures = 7;
constexpr int64_t kSizeWidth = 64;
constexpr double kSizeJitter = 0.03;  // of the log radius, so that no shape is known by its size

}  // namespace

void ClassificationOptions::declare(Settings& settings) {
  settings.read("classes", classes, 0, std::numeric_limits<int32_t>::max(),
                "The class codes, one for each output. They are taken from the training data.");
  declare_kept_classes(settings, kept_classes);
  settings.read("hidden", hidden, 1, 4096, "The hidden widths of the MLP head.");
  settings.read("dropout", dropout, 0, 0.9, "The dropout rate in the head.");
  settings.read("smoothing", smoothing, 0, 0.9,
                "Label smoothing: the target probability that is divided among the wrong classes.");
  settings.read("size", size,
                "Whether the head also gets the shape's radius before normalisation, for classes "
                "that differ in size.");
  settings.read("least_size", least_size, 0, 1e300,
                "The smallest radius of a training shape, in the data's units. It is taken from "
                "the data, and a smaller radius is clamped to it.");
  settings.read("most_size", most_size, least_size, 1e300,
                "The largest radius of a training shape, in the data's units. It is taken from the "
                "data, and a larger radius is clamped to it.");
}

Classification::Classification(const std::shared_ptr<Encoder>& encoder,
                               ClassificationOptions options)
    : Task(encoder),
      options_(std::move(options)),
      head_(add<nn::MlpHead>("head", 2 * encoder->width() + (options_.size ? kSizeWidth : 0),
                             options_.hidden, std::ssize(options_.classes), options_.dropout,
                             options_.hidden.size())) {
  if (options_.classes.size() < 2) {
    throw UsageError(
        "task.classes must have at least two codes, but has {}: train on data with two classes or "
        "more",
        options_.classes.size());
  }
  if (options_.size)
    size_ = &add<nn::Mlp>("size", kSizeFeatures, kSizeWidth, kSizeWidth, nn::Init::kXavier);
  if (encoder->takes_class_token()) {
    class_token_ = {register_parameter("class_token", at::zeros({encoder->width()})),
                    register_parameter("class_position", at::zeros({encoder->width()}))};
  }
}

void Classification::reset_parameters(Random& random) {
  if (!class_token_.value.defined()) return;
  class_token_.value.normal_(0, 0.02, random.generator());
  class_token_.position.normal_(0, 0.02, random.generator());
}

void Classification::prepare(Sample& sample, Random& random) const {
  encoder().prepare(sample, random);
  const NamedTensors& fields = sample.cloud.fields;
  const bool training = fields.contains("class");
  sample.add("radius", fields.at("radius").slice(0, 0, 1) *
                           std::exp(training ? kSizeJitter * random.normal() : 0));
  sample.add("points", sample.cloud.xyz);
  if (training) sample.add("class", fields.at("class").slice(0, 0, 1));
}

/// The log radius, clamped to the training range and centred in it, with Fourier features that tell
/// close sizes apart however wide that range is.
Tensor Classification::size_features(const Tensor& radii) const {
  constexpr double kTiny = 1e-30;
  const double low = std::log(options_.least_size + kTiny);
  const double high = std::log(options_.most_size + kTiny);
  const Tensor centred =
      ((radii + kTiny).log().clamp(low, high) - (low + high) / 2).to(at::kFloat).unsqueeze(1);
  const Tensor phases =
      centred * 2 * std::numbers::pi / at::tensor({1.F, 2.F, 4.F}, centred.options());
  return 2 * at::cat({centred / std::max((high - low) / 4, 0.1), phases.sin(), phases.cos()}, 1);
}

Tensor Classification::logits(const Tensor& summaries, const Batch& batch) const {
  if (size_ == nullptr) return head_(summaries);
  return head_(at::cat({summaries, (*size_)(size_features(batch.packed("radius")))}, 1));
}

Tensor smoothed_cross_entropy(const Tensor& logits, const Tensor& classes, double smoothing) {
  const Tensor targets = at::full_like(logits, smoothing / static_cast<double>(logits.size(1) - 1))
                             .scatter(1, classes.unsqueeze(1), 1 - smoothing);
  return -(targets * logits.log_softmax(1)).sum(1);
}

Losses Classification::losses(const Batch& batch) {
  const Tensor scores =
      protect_kept_classes(logits(summaries(batch), batch), options_.kept_classes);
  const Tensor per_shape =
      smoothed_cross_entropy(scores, batch.packed("class"), options_.smoothing);
  return {{"cross_entropy", mean_of(per_shape, 1)}};
}

LossCounts Classification::counts(const Batch& batch) {
  return {{"cross_entropy", static_cast<double>(batch.size())}};
}

std::vector<Picture> Classification::illustrate(const Batch& batch) {
  const Tensor predicted = logits(summaries(batch), batch).argmax(1);
  const auto shapes = ops::Scenes::in(batch, "points");
  const Tensor features = encoder().encode(batch).at(shapes);
  return in_rows(batch.size(), [&](int64_t i) {
    const int64_t count = shapes.of(i).size(0);
    return labelling_pictures(shapes.of(i), batch.packed("class")[i].expand({count}),
                              predicted[i].expand({count}), shapes.of(i, features),
                              layer_names("class", options_.classes));
  });
}

}  // namespace pointveil
