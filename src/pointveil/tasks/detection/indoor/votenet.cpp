#include "pointveil/tasks/detection/indoor/votenet.h"

#include "pointveil/ops/points.h"
#include "pointveil/tasks/detection/losses.h"

namespace pointveil {
namespace {

constexpr double kFarAway = 1e6;

/// The squared distances from `xyz` [B, K, 3] to the centres of the batch's boxes: [B, K, 1 +
/// boxes]. Column 0, a placeholder, is far away, as are the boxes not `in_scene` (bool [B, boxes]).
Tensor distances_to_centres(const Tensor& xyz, const Tensor& boxes, const Tensor& in_scene) {
  const Tensor squared = ops::squared_distances(xyz, centres_of(boxes));
  return at::constant_pad_nd(squared.masked_fill(~in_scene.unsqueeze(1), kFarAway), {1, 0},
                             kFarAway);
}

}  // namespace

void VoteNetOptions::declare(Settings& settings) {
  IndoorOptions::declare(settings);
  test_proposals = proposals;
  settings.read("test_proposals", test_proposals, 1, keypoints.count,
                "The number of proposals at inference, where clusters are centred on the votes of "
                "the first keypoints. It defaults to `proposals`, and is at most `keypoints`.");
  settings.read("width", width, 1, 4096, "The width of the vote aggregation and proposal layers.");
  settings.read("radius", radius, 1e-3, 100,
                "The radius of the ball query that clusters votes, in units.");
  settings.read("cluster", cluster, 1, 1024, "The number of votes in a cluster.");
  settings.read(
      "near", near, 0, 100,
      "The distance from a ground-truth centre, in units, within which a proposal is positive.");
  settings.read("far", far, near, 100,
                "The distance from all ground-truth centres, in units, beyond which a proposal is "
                "negative. It is at least `near`.");
}

VoteNet::VoteNet(const EncoderMaker& make_encoder, const VoteNetOptions& options,
                 const transforms::FrameInput& input)
    : IndoorDetector(make_encoder, options, input),
      options_(options),
      coder_(templates(), headings()),
      vote_(add<nn::PredictionBranch>("vote", options.merge.back(),
                                      std::vector(2, options.merge.back()),
                                      3 + options.merge.back())),
      pool_(
          add<nn::SetAbstraction>("pool", 3 + options.merge.back(), std::vector(3, options.width))),
      propose_(add<nn::PredictionBranch>("propose", options.width, std::vector(2, options.width),
                                         2 + coder_.width())) {}

VoteNet::Output VoteNet::forward(const Tensor& keypoints, const Tensor& features) const {
  const Tensor voted = vote_(features);
  const Tensor offsets = voted.slice(2, 0, 3);
  // Non-finite votes must get as far as the loss, where the trainer sees them and skips the step.
  const Tensor votes = (keypoints + offsets).nan_to_num(0, 0, 0);
  const Tensor vote_features = l2_normalise_rows((features + voted.slice(2, 3)).flatten(0, 1));

  // The keypoints are in FPS order, so any prefix of them is an FPS sample too.
  const Tensor clusters =
      is_training() ? gather_in_samples(votes, farthest_in_samples(votes, options_.proposals))
                    : votes.slice(1, 0, options_.test_proposals).contiguous();
  const Tensor members =
      ops::ball_query(ops::Scenes::stacked(clusters), ops::Scenes::stacked(votes), options_.radius,
                      options_.cluster);
  const Tensor relative = gather_rows(votes.flatten(0, 1), members) - clusters.view({-1, 1, 3});
  const Tensor pooled =
      pool_(at::cat({relative / options_.radius, gather_rows(vote_features, members)}, 2));

  const Tensor proposed = propose_(pooled).unflatten(0, {keypoints.size(0), -1});
  return {offsets, clusters, proposed.slice(2, 0, 2), proposed.slice(2, 2)};
}

Losses VoteNet::head_losses(const Batch& batch, const Keypoints& keypoints,
                            const Tensor& features) const {
  const Output out = forward(keypoints.positions, features);
  const Tensor& all_boxes = batch.packed("boxes");
  const Tensor in_scene = boxes_by_scene(batch);

  const auto [squared, nearest] =
      distances_to_centres(out.clusters.detach(), all_boxes, in_scene).min(2);
  const Tensor positive = squared < options_.near * options_.near;
  const Tensor counted = positive | (squared > options_.far * options_.far);
  const Tensor objectness =
      cross_entropy(out.objectness, positive.to(at::kLong)) * (0.2 + 0.6 * positive);

  const Tensor centre_distances =
      distances_to_centres(out.clusters + out.boxes.slice(2, 0, 3), all_boxes, in_scene);
  const auto [boxes, classes] = ground_truth_at(batch, nearest - 1);
  const BoxCoder::Errors errors = coder_.errors(out.boxes, out.clusters, boxes, classes);
  return {{"vote", keypoints.vote_loss(out.offsets, 10)},
          {"objectness", mean_of(objectness, counted, 5)},
          {"centre", mean_of(centre_distances.amin(2), positive, 10)},
          {"coverage", mean_of(centre_distances.amin({0, 1}).slice(0, 1), 10)},
          {"heading_bin", mean_of(errors.heading.bin, positive, 1)},
          {"heading", mean_of(smooth_l1(errors.heading.residual), positive, 10)},
          {"size_class", mean_of(errors.size_class, positive, 1)},
          {"size", mean_of(smooth_l1(errors.size).mean(2), positive, 10)},
          {"class", mean_of(errors.semantic_class, positive, 1)}};
}

IndoorDetector::Proposals VoteNet::decode(const Batch& /*batch*/, const Keypoints& keypoints,
                                          const Tensor& features) const {
  const Output out = forward(keypoints.positions, features);
  return {coder_.boxes(out.boxes, out.clusters), out.objectness.softmax(2).select(2, 1),
          coder_.class_logits(out.boxes).softmax(2)};
}

}  // namespace pointveil
