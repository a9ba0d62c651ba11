#include "pointveil/tasks/detection/outdoor/second.h"

#include "pointveil/core/error.h"
#include "pointveil/tasks/detection/losses.h"

namespace pointveil {
namespace {

constexpr int64_t kYaws = 2;

double of_class(const std::vector<double>& values, int64_t row) {
  return values[values.size() == 1 ? 0 : row];
}

}  // namespace

void SecondOptions::declare(Settings& settings) {
  OutdoorOptions::declare(settings);
  settings.read("bottoms", bottoms, -1e4, 1e4,
                "The height of the anchors' bottoms above the ground, in metres: one value for "
                "each class, or one for all.");
  settings.read(
      "positive", positive, 0, 1,
      "The IoU from which an anchor is matched to a box, for each class or for all. With 0 it "
      "follows the class's size, so that small objects get as many anchors as large ones.");
  settings.read("negative", negative, 0, 1,
                "The IoU below which an anchor is background, for each class or for all. With 0 it "
                "is 0.7 times the positive threshold.");
}

Second::Second(const EncoderMaker& make_encoder, const SecondOptions& options,
               const transforms::FrameInput& input)
    : OutdoorDetector(make_encoder, options, input),
      options_(options),
      class_(add<nn::Linear>("class", map_width(), kYaws * class_count() * class_count(),
                             nn::Init::kFanIn)),
      box_(add<nn::Linear>("box", map_width(), kYaws * class_count() * 7, nn::Init::kFanIn)),
      direction_(
          add<nn::Linear>("direction", map_width(), kYaws * class_count() * 2, nn::Init::kFanIn)) {
  for (const auto* values : {&options.bottoms, &options.positive, &options.negative}) {
    if (values->size() == 1 || std::ssize(*values) == class_count()) continue;
    throw UsageError(
        "task.bottoms, positive and negative must each have one value or {}, one for each class, "
        "but one of them has {}",
        class_count(), values->size());
  }
}

void Second::reset_parameters(Random& random) {
  class_.bias.fill_(-std::log(99));
  box_.weight.normal_(0, 0.001, random.generator());
}

Tensor Second::anchors_over(const Tensor& corners) const {
  const double cell = static_cast<double>(options_.cell) / input().span;
  const Tensor positions = corners.clone();
  Tensor xy = positions.slice(1, 0, 2);
  if (input().range.empty()) {
    xy += cell / 2;
  } else {  // as in OpenPCDet, the anchors span the range including both ends
    const Tensor steps = xy - xy.amin(0);
    xy += cell * steps / steps.amax(0).clamp_min(cell);
  }
  std::vector<Box> at_origin;
  for (int64_t row = 0; row < class_count(); ++row) {
    const auto size = templates().accessor<float, 2>()[row];
    const double z = of_class(options_.bottoms, row) / input().unit() + size[2] / 2;
    for (const double yaw : {0., 1.57})
      at_origin.push_back({{0, 0, z}, {size[0], size[1], size[2]}, yaw});
  }
  return (at::constant_pad_nd(positions, {0, 4}).unsqueeze(1) +
          as_tensor(at_origin).type_as(positions))
      .unflatten(1, {-1, kYaws});
}

AnchorMatch Second::match_of(int64_t row) const {
  const double shift = 0.45 * static_cast<double>(options_.cell) / input().span;
  const auto size = templates().accessor<float, 2>()[row];
  const double overlap = std::max(0., 1 - shift / size[0]) * std::max(0., 1 - shift / size[1]);
  AnchorMatch match{of_class(options_.positive, row), of_class(options_.negative, row)};
  if (match.positive == 0) match.positive = std::clamp(overlap / (2 - overlap), 0.15, 0.55);
  if (match.negative == 0) match.negative = 0.7 * match.positive;
  return match;
}

void Second::prepare_targets(Sample& sample, const BevMap& map) const {
  const PointCloud& scene = sample.cloud;
  const Tensor anchors = anchors_over(map.corners);
  const Tensor owners = at::empty({map.size(), class_count(), kYaws}, at::kLong);
  for (int64_t row = 0; row < class_count(); ++row) {
    const Tensor class_rows = (scene.box_classes == row).nonzero().flatten();
    const Tensor assigned = match_of(row).assign(anchors.select(1, row).flatten(0, 1),
                                                 gather_rows(scene.boxes, class_rows));
    const Tensor marks_and_rows =
        at::cat({at::tensor({AnchorMatch::kIgnored, AnchorMatch::kNegative}), class_rows});
    owners.select(1, row).copy_(
        gather_rows(marks_and_rows, assigned - AnchorMatch::kIgnored).view({-1, kYaws}));
  }
  const Tensor positives = (owners.flatten() >= 0).nonzero().flatten();
  const Tensor rows = gather_rows(owners.flatten(), positives);
  const Tensor boxes = gather_rows(scene.boxes, rows);
  const double weight = 1 / std::max<double>(1, static_cast<double>(positives.size(0)));
  sample.add("anchor_weights", (owners.flatten() != AnchorMatch::kIgnored) * weight);
  sample.add_indices("positives", positives, "anchor_weights");
  sample.add("positive_classes", gather_rows(scene.box_classes, rows));
  sample.add("positive_codes", encode_boxes(gather_rows(anchors.view({-1, 7}), positives), boxes));
  sample.add("positive_directions", direction_bins(yaws_of(boxes)));
}

Losses Second::losses(const Batch& batch) {
  const Tensor map = map_features(batch, BevBatch(batch));
  const Tensor& positives = batch.packed("positives");
  const Tensor& weights = batch.packed("anchor_weights");
  const auto at_positives = [&](const Tensor& all) { return gather_rows(all, positives); };

  const Tensor logits = class_(map).view({-1, class_count()});
  const Tensor targets = at::zeros_like(logits, at::kBool);
  targets.view(-1).index_fill_(0, positives * class_count() + batch.packed("positive_classes"),
                               true);

  const Tensor difference = at_positives(box_(map).view({-1, 7})) - batch.packed("positive_codes");
  const Tensor error =
      boxes_of(centres_of(difference), sizes_of(difference), yaws_of(difference).sin());
  const Tensor direction = cross_entropy(at_positives(direction_(map).view({-1, 2})),
                                         batch.packed("positive_directions"));

  const auto frames = static_cast<double>(batch.size());
  return {{"class", {focal_loss(logits, targets).sum(1).dot(weights), frames, 1}},
          {"box", {smooth_l1(error, 1. / 9).sum(1).dot(at_positives(weights)), frames, 2}},
          {"direction", {direction.dot(at_positives(weights)), frames, 0.2}}};
}

std::vector<Detections> Second::detect_batch(const Batch& batch) const {
  constexpr int64_t kMaxCandidates = 4096;
  const auto cells = ops::Scenes::in(batch, "cells");
  const Tensor all_maps = map_features(batch, BevBatch(batch));
  std::vector<Detections> all;
  for (int64_t i = 0; i < batch.size(); ++i) {
    const Tensor map = cells.of(i, all_maps);
    const auto [scores, classes] = class_(map).view({-1, class_count()}).sigmoid().max(1);
    const Tensor rows = top_candidates(scores, kMaxCandidates);
    const auto candidates = [&](const Tensor& values, int64_t width) {
      return gather_rows(values.view({-1, width}), rows);
    };
    const Tensor boxes =
        decode_boxes(candidates(anchors_over(cells.of(i)), 7), candidates(box_(map), 7),
                     candidates(direction_(map), 2).argmax(1));
    const Detections detections = apply_nms(Detections::of(
        boxes, gather_rows(classes, rows), gather_rows(scores, rows), class_count()));
    all.push_back(detections.select(at::arange(std::min(kMaxBoxes, detections.scores.size(0)))));
  }
  return all;
}

}  // namespace pointveil
