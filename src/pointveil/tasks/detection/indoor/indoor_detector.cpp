#include "pointveil/tasks/detection/indoor/indoor_detector.h"

#include "pointveil/core/error.h"
#include "pointveil/ops/boxes.h"
#include "pointveil/tasks/detection/axis.h"
#include "pointveil/tasks/detection/losses.h"

namespace pointveil {

/// Deep supervision: from the features after each round of attention, these heads predict whether a
/// keypoint is on an object, and vote for that object's centre.
class IndoorDetector::AuxHeads : public nn::Module {
 public:
  AuxHeads(const Encoder& encoder, int64_t width)
      : rounds_(encoder.aux_rounds()),
        vote_(
            add<nn::PredictionBranch>("vote", encoder.query_width(), std::vector{width, width}, 3)),
        member_(add<nn::PredictionBranch>("member", encoder.query_width(),
                                          std::vector{width, width}, 1)) {
    for (const int64_t aux : encoder.aux_widths()) {
      const size_t i = projections_.size();
      projections_.emplace_back(
          &add<nn::Linear>(fmt::format("project.{}", i), aux, aux, nn::Init::kFanIn),
          &add<nn::LayerNorm>(fmt::format("norm.{}", i), aux));
    }
  }

  Losses losses(const std::vector<Tensor>& aux_features, const Keypoints& keypoints,
                double weight) const {
    const double round_weight = weight / static_cast<double>(rounds_);
    Losses all;
    for (size_t round = 0; round < rounds_; ++round) {
      std::vector<Tensor> levels;
      for (size_t i = round; i < aux_features.size(); i += rounds_)
        levels.push_back((*projections_[i].second)((*projections_[i].first)(aux_features[i])));
      const Tensor x = at::cat(levels, 1).unflatten(0, keypoints.owners.sizes());
      const Tensor membership = bce_with_logits(member_(x).squeeze(2), keypoints.owners >= 0);
      add_stage(all, {{"auxiliary_vote", keypoints.vote_loss(vote_(x), round_weight)},
                      {"auxiliary_member", mean_of(membership, round_weight)}});
    }
    return all;
  }

 private:
  size_t rounds_;
  std::vector<std::pair<nn::Linear*, nn::LayerNorm*>> projections_;
  nn::PredictionBranch& vote_;
  nn::PredictionBranch& member_;
};

void IndoorOptions::declare(Settings& settings) {
  DetectorOptions::declare(settings);
  settings.read("keypoints", keypoints.count, 4, 16'384,
                "The number of keypoints (seed points) at which the encoder is queried. They are "
                "chosen by farthest point sampling (FPS).");
  settings.read("pool", keypoints.pool, 1, 10'000'000,
                "The number of random points that FPS picks the keypoints from.");
  settings.read("slack", keypoints.slack, 0, 10,
                "The margin, in units, around a ground-truth box within which a point belongs to "
                "its object. It is not used if the data has instance labels.");
  settings.read("merge", merge, 1, 4096,
                "The widths of the MLP between the encoder's features and the head.");
  settings.read("proposals", proposals, 1, keypoints.count,
                "The number of object proposals (queries) in a scene. It is at most `keypoints`.");
  settings.read("headings", headings, 2, 360,
                "The number of heading bins. Axis-aligned boxes (`input.aligned`) have one.");
  settings.read("axis", axis,
                "Whether to regress the heading, as the box's axis and the direction it faces, "
                "instead of classifying it into bins.");
  settings.read(
      "auxiliary", auxiliary, 0, 100,
      "The weight of the auxiliary losses (deep supervision) on the encoder's intermediate "
      "features, if it has any: votes, and whether a keypoint is on an object.");
  settings.read("auxiliary_width", auxiliary_width, 1, 4096,
                "The hidden width of the auxiliary heads.");
  settings.read(
      "choices", choices, 0, 100,
      "A multiplier of the published loss weights for the semantic class and the heading bin.");
  settings.read("hints", hints, 0, 100,
                "The weight of an extra loss in which each keypoint on an object predicts the "
                "object's class and long axis. It speeds up short schedules, and 0 turns it off.");
  settings.read("attention_rate", attention_rate, 0, 100,
                "The learning rate multiplier for the encoder's query networks (Q-Nets) and the "
                "head's transformer decoder.");
}

IndoorDetector::IndoorDetector(const EncoderMaker& make_encoder, const IndoorOptions& options,
                               const transforms::FrameInput& input)
    : Detector(make_encoder, options, input),
      options_(options),
      merge_(add<nn::NormedMlp>("merge", query_feature_width(), options.merge)) {
  if (options.auxiliary > 0 && !encoder().aux_widths().empty())
    aux_heads_ = &add<AuxHeads>("taps", encoder(), options.auxiliary_width);
  if (options.hints > 0)
    hint_ = &add<nn::Linear>("hint", options.merge.back(), 2 + class_count(), nn::Init::kFanIn);
}

double IndoorDetector::learning_rate_scale(const std::string& path) const {
  constexpr std::string_view kPrefix = "encoder.";
  const bool is_attention = path.starts_with(kPrefix)
                                ? encoder().is_query_parameter(path.substr(kPrefix.size()))
                                : path.starts_with("decoder.");
  return is_attention ? options_.attention_rate : 1;
}

void IndoorDetector::prepare_head(Sample& sample,
                                  const transforms::PreprocessedFrame& scene) const {
  add_queries(sample, Keypoints::prepare(sample, scene, options_.keypoints));
}

Losses IndoorDetector::hint_losses(const Batch& batch, const Keypoints& keypoints,
                                   const Tensor& features) const {
  const auto [boxes, classes] = ground_truth_at(batch, keypoints.owners);
  const auto size = sizes_of(boxes).unbind(2);
  const Tensor elongation = (4 * (size[0] - size[1]) / (size[0] + size[1])).tanh();
  const Tensor axis = elongation.unsqueeze(2) * on_circle(2 * yaws_of(boxes));
  const Tensor predicted = (*hint_)(features);
  const Tensor on_objects = keypoints.owners >= 0;
  return {{"hint_axis", mean_of((predicted.slice(2, 0, 2) - axis).square().sum(2), on_objects,
                                4 * options_.hints)},
          {"hint_class",
           mean_of(cross_entropy(predicted.slice(2, 2), classes), on_objects, options_.hints)}};
}

Losses IndoorDetector::losses(const Batch& batch) {
  const Keypoints keypoints = Keypoints::in(batch);
  const QueryFeatures encoded = query_features(batch);
  const Tensor features = merge_(encoded.features).unflatten(0, {batch.size(), -1});
  Losses all = head_losses(batch, keypoints, features);
  for (const char* name : {"class", "heading_bin"}) all.at(name).weight *= options_.choices;
  if (hint_ != nullptr) all.merge(hint_losses(batch, keypoints, features));
  if (aux_heads_ != nullptr)
    all.merge(aux_heads_->losses(encoded.aux_features, keypoints, options_.auxiliary));
  return all;
}

std::vector<Detections> IndoorDetector::detect_batch(const Batch& batch) const {
  constexpr int64_t kMinPoints = 5;
  const Keypoints keypoints = Keypoints::in(batch);
  const Tensor features = merge_(query_features(batch).features);
  const auto [boxes, objectness, probabilities] =
      decode(batch, keypoints, features.unflatten(0, {batch.size(), -1}));
  if (!all_finite(boxes) || !all_finite(objectness))
    throw Error("the model's boxes are not finite: its training diverged");

  std::vector<Detections> all;
  for (int64_t i = 0; i < batch.size(); ++i) {
    const Detections detections{boxes[i], probabilities[i].argmax(1), objectness[i],
                                probabilities[i] * objectness[i].unsqueeze(1)};
    const Detections confident = detections.select(detections.scores > options_.least_score);
    const Tensor inside = ops::points_in_boxes(rows_of_sample(batch, "points", i), confident.boxes);
    all.push_back(apply_nms(confident.select(inside.sum(1) >= kMinPoints)));
  }
  return all;
}

Detections IndoorDetector::apply_nms(const Detections& detections) const {
  return detections.select(ops::suppress(ops::axis_aligned_boxes(detections.boxes),
                                         detections.scores, detections.classes, options_.overlap,
                                         ops::Overlap::kVolume));
}

std::pair<Tensor, Tensor> IndoorDetector::ground_truth_at(const Batch& batch, const Tensor& rows) {
  return {gather_rows(at::constant_pad_nd(batch.packed("boxes"), {0, 0, 1, 0}, 1), rows + 1),
          gather_rows(at::constant_pad_nd(batch.packed("box_classes"), {1, 0}), rows + 1)};
}

Tensor IndoorDetector::boxes_by_scene(const Batch& batch) {
  const Tensor starts = batch.offsets("boxes").unsqueeze(1);
  const Tensor rows = at::arange(batch.packed("boxes").size(0));
  return ((rows >= starts.slice(0, 0, -1)) & (rows < starts.slice(0, 1)))
      .to(batch.packed("boxes").device());
}

}  // namespace pointveil
