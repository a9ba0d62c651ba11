#include "pointveil/tasks/detection/indoor/detr.h"

#include <fmt/format.h>

#include <numbers>

#include "pointveil/ops/assignment.h"
#include "pointveil/ops/boxes.h"
#include "pointveil/tasks/detection/losses.h"

namespace pointveil {

void DetrOptions::declare(Settings& settings) {
  keypoints.count = 2048;
  merge = {256, 256, 256};
  auxiliary = 0;
  IndoorOptions::declare(settings);
  decoder.declare(settings, merge.back());
  settings.read("head_dropout", head_dropout, 0, 0.9, "The dropout rate in the prediction heads.");
  settings.read("no_object", no_object, 0, 100,
                "The weight of the no-object class in the classification loss.");
  settings.read("reach", reach, 0.01, 100,
                "The maximum offset of a box's centre from its query along each axis, in units.");
  settings.read("seeded", seeded,
                "Whether each query starts from its keypoint's feature instead of zero. This suits "
                "a short schedule, as the decoder need not first learn where to attend.");
  settings.require(merge.back() % 2 == 0, "merge", "end in an even width");
}

Detr::Detr(const EncoderMaker& make_encoder, const DetrOptions& options,
           const transforms::FrameInput& input)
    : IndoorDetector(make_encoder, options, input),
      options_(options),
      width_(options.merge.back()),
      bins_(headings()),
      frequencies_(register_buffer("frequencies", at::zeros({3, width_ / 2}))),
      query_embedding_(add<nn::Mlp>("query_code", width_, width_, width_, nn::Init::kFanIn,
                                    nn::Activation::kRelu)),
      norm_(add<nn::LayerNorm>("decoder.norm", width_)),
      class_(add_head("class", class_count() + 1)),
      centre_(add_head("centre", 3)),
      size_(add_head("size", 3)),
      heading_bin_(add_head("heading_bin", bins_.count)),
      heading_residual_(add_head("heading_residual", bins_.count)) {
  for (int64_t i = 0; i < options.decoder.layers; ++i)
    layers_.push_back(
        &add<nn::DecoderLayer>(fmt::format("decoder.{}", i), width_, options.decoder));
}

nn::PredictionBranch& Detr::add_head(const std::string& name, int64_t outputs) {
  return add<nn::PredictionBranch>("heads." + name, width_, std::vector{width_, width_}, outputs,
                                   options_.head_dropout);
}

void Detr::reset_parameters(Random& random) { frequencies_.normal_(0, 1, random.generator()); }

Detr::Output Detr::forward(const Batch& batch, const Tensor& keypoints,
                           const Tensor& features) const {
  const auto extreme = [&](std::string_view which) {
    return reduce_segments(batch.packed("points"), which, batch.offsets("points")).unsqueeze(1);
  };
  const Tensor low = extreme("min");
  const Tensor extents = (extreme("max") - low).clamp_min(1e-3);
  const Tensor phases = (2 * std::numbers::pi * (keypoints - low) / extents).matmul(frequencies_);
  const Tensor embeddings = at::cat({phases.sin(), phases.cos()}, 2);

  // The keypoints are in FPS order, so any prefix of them is an FPS sample too.
  const auto at_queries = [&](const Tensor& values) {
    return values.slice(1, 0, options_.proposals);
  };
  const Tensor query_embeddings = at::relu(query_embedding_(at_queries(embeddings)));
  Tensor state = options_.seeded ? at_queries(features) : at::zeros_like(query_embeddings);
  std::vector<Tensor> states;
  for (const nn::DecoderLayer* layer : layers_)
    states.push_back(state = layer->pre_norm({state, query_embeddings}, {features, embeddings}));

  const Tensor x = norm_(at::stack(states));
  const Tensor headings = at::cat({heading_bin_(x), heading_residual_(x)}, 3);
  const Tensor centres = at_queries(keypoints) + (2 * centre_(x).sigmoid() - 1) * options_.reach;
  return {class_(x), boxes_of(centres, size_(x).sigmoid() * extents, bins_.decode(headings)),
          headings, extents};
}

Tensor Detr::match(const Batch& batch, const Output& out) const {
  const Tensor probabilities = out.logits.detach().softmax(3);
  const int64_t layers = probabilities.size(0);
  const int64_t queries = probabilities.size(2);
  std::vector<Tensor> rows;
  for (int64_t i = 0; i < batch.size(); ++i) {
    // Boxes beyond the number of queries stay unmatched.
    const Tensor boxes = rows_of_sample(batch, "boxes", i).slice(0, 0, queries);
    const Tensor classes = rows_of_sample(batch, "box_classes", i).slice(0, 0, queries);
    const Tensor gious =
        ops::box_gious(out.boxes.select(1, i).flatten(0, 1), boxes).unflatten(0, {layers, queries});
    const Tensor costs = -probabilities.select(1, i).index_select(2, classes) - 2 * gious;
    const Tensor assigned = ops::cheapest_assignment(costs.nan_to_num(0, 0, 0).transpose(1, 2));
    const Tensor box_rows =
        batch.offsets("boxes")[i] + at::arange(boxes.size(0), assigned.options());
    rows.push_back(at::full({layers, queries}, -1, assigned.options())
                       .scatter(1, assigned, box_rows.expand_as(assigned)));
  }
  return at::stack(rows, 1);
}

Losses Detr::head_losses(const Batch& batch, const Keypoints& keypoints,
                         const Tensor& features) const {
  const Output out = forward(batch, keypoints.positions, features);
  const Tensor rows = match(batch, out);
  const Tensor matched = rows >= 0;
  const auto [all_boxes, all_classes] = ground_truth_at(batch, rows);

  // Each loss sums the layers' means, which equals `layers` times the mean over all layers.
  const auto layers = static_cast<double>(layers_.size());
  const Tensor weights = at::where(matched, 1, options_.no_object);
  const Tensor nll = cross_entropy(out.logits, all_classes.masked_fill(~matched, class_count()));

  const auto pairs = [&](const Tensor& values) { return values.index({matched}); };
  const Tensor predicted = pairs(out.boxes);
  const Tensor truth = pairs(all_boxes);
  const Tensor extents = pairs(out.extents.expand_as(centres_of(out.boxes)));
  const auto scaled_l1 = [&](const Tensor& error) { return (error / extents).abs().sum(1); };
  const HeadingBins::Errors heading = bins_.errors(pairs(out.headings), yaws_of(truth));
  return {{"class", mean_of(nll, weights, layers)},
          {"centre", mean_of(scaled_l1(centres_of(predicted) - centres_of(truth)), 5 * layers)},
          {"size", mean_of(scaled_l1(sizes_of(predicted) - sizes_of(truth)), layers)},
          {"giou", mean_of(1 - ops::paired_gious(predicted, truth), layers)},
          {"heading_bin", mean_of(heading.bin, 0.1 * layers)},
          {"heading", mean_of(smooth_l1(heading.residual), 0.5 * layers)}};
}

IndoorDetector::Proposals Detr::decode(const Batch& batch, const Keypoints& keypoints,
                                       const Tensor& features) const {
  const Output out = forward(batch, keypoints.positions, features);
  const Tensor probabilities = out.logits[-1].softmax(2);
  return {out.boxes[-1], 1 - probabilities.select(2, -1), probabilities.slice(2, 0, -1)};
}

}  // namespace pointveil
