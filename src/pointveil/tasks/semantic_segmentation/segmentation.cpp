#include "pointveil/tasks/semantic_segmentation/segmentation.h"

#include <limits>

#include "pointveil/core/asprs.h"
#include "pointveil/core/error.h"
#include "pointveil/tasks/kept_classes.h"
#include "pointveil/tasks/losses.h"
#include "pointveil/tasks/pictures.h"
#include "pointveil/tasks/semantic_segmentation/terrain_rules.h"
#include "pointveil/tasks/top_hat.h"
#include "pointveil/transforms/degrade.h"

namespace pointveil {
namespace {

constexpr int64_t kUnlabelled = -1;

double total_weight(const Batch& batch) {
  return batch.packed("query_weights").sum(at::kDouble).item<double>();
}

Tensor is_unlabelled(const Batch& batch) { return batch.packed("query_weights").eq(0); }

double unlabelled_count(const Batch& batch) { return is_unlabelled(batch).sum().item<double>(); }

int64_t output_count(const SegmentationOptions& options) {
  return std::ssize(options.classes) + std::ssize(options.merged_vegetation);
}

/// Turns a classifier's outputs into logits [N, classes]. Further outputs are lower vegetation,
/// whose probabilities are added to that of high vegetation.
Tensor class_logits(const Tensor& outputs, const std::vector<int64_t>& classes) {
  const int64_t count = std::ssize(classes);
  if (outputs.size(1) == count) return outputs;
  const int64_t high = std::ranges::find(classes, asprs::kHighVegetation) - classes.begin();
  const Tensor lower = outputs.slice(1, count).logsumexp(1);
  const Tensor vegetation = outputs.select(1, high).logaddexp(lower);
  return outputs.slice(1, 0, count).select_scatter(vegetation, 1, high);
}

/// The likelihood of a partial label is the total probability of the classes that it allows.
Tensor summed_cross_entropy(const Tensor& logits, const Batch& batch) {
  const Tensor& labels = batch.packed("query_labels");
  Tensor of_label = logits.gather(1, labels.clamp_min(0).unsqueeze(1)).squeeze(1);
  if (batch.has("query_excluded")) {
    const Tensor allowed = logits.masked_fill(batch.packed("query_excluded"), -INFINITY);
    of_label = at::where(labels == kUnlabelled, allowed.logsumexp(1), of_label);
  }
  const Tensor nll = logits.logsumexp(1) - of_label;
  return (nll * batch.packed("query_weights")).sum();
}

}  // namespace

/// Deep supervision: each auxiliary feature has its own projection, and all share one classifier.
class Segmentation::AuxHeads : public nn::Module {
 public:
  AuxHeads(const std::vector<int64_t>& widths, const SegmentationOptions& options)
      : classes_(options.classes),
        hidden_(add<nn::NormedMlp>("hidden", kWidth, std::vector{kWidth / 2})),
        classify_(
            add<nn::Linear>("classify", kWidth / 2, output_count(options), nn::Init::kFanIn)) {
    for (const int64_t width : widths) {
      const size_t i = projections_.size();
      projections_.emplace_back(
          &add<nn::Linear>(fmt::format("project.{}", i), width, kWidth, nn::Init::kFanIn),
          &add<nn::LayerNorm>(fmt::format("norm.{}", i), kWidth));
    }
  }

  /// The summed cross-entropy, averaged over the auxiliary features.
  Tensor loss(const std::vector<Tensor>& aux_features, const Batch& batch) const {
    std::vector<Tensor> losses;
    for (const auto& [project, norm] : projections_) {
      const Tensor outputs = classify_(hidden_((*norm)((*project)(aux_features[losses.size()]))));
      losses.push_back(summed_cross_entropy(class_logits(outputs, classes_), batch));
    }
    return at::stack(losses).mean();
  }

 private:
  static constexpr int64_t kWidth = 64;

  std::vector<int64_t> classes_;
  std::vector<std::pair<nn::Linear*, nn::LayerNorm*>> projections_;
  nn::NormedMlp& hidden_;
  nn::Linear& classify_;
};

void SegmentationOptions::declare(Settings& settings) {
  settings.read("classes", classes, 0, std::numeric_limits<int32_t>::max(),
                "The class codes, one for each output. `--classes` sets them; otherwise they are "
                "taken from the training data.");
  declare_kept_classes(settings, kept_classes);
  settings.read("queries", queries, 1, 10'000'000,
                "The number of points of each crop that the head runs on in a step. Labelled "
                "points are chosen first.");
  settings.read("merge", merge, 1, 4096,
                "The widths of the MLP between the encoder's features and the classifier.");
  settings.read("auxiliary", auxiliary, 0, 100,
                "The weight of the auxiliary loss (deep supervision) on the encoder's intermediate "
                "features, if it has any, as EQ-Net does.");
  settings.read("heights", heights, 0, 100,
                "The weight of an auxiliary loss that needs no labels: the head also predicts each "
                "point's heights above the surfaces that support it (top-hat transforms).");
  settings.read(
      "distillation", distillation, 0, 100,
      "In a gentle adaptation, the weight of a loss that keeps the predictions at unlabelled "
      "points close to those of the `--from` run. 0 chooses it from the number of labelled "
      "places.");
  settings.read("point_features", point_features,
                "Whether the head also gets each point's input features, so that points of one "
                "voxel can differ.");
  settings.read(
      "ground_check", ground_check,
      "Whether patches of predicted ground that are roofs, spikes or pits get another class. "
      "It needs the classes 2 ground and 6 building.");
  settings.read(
      "vegetation_heights", vegetation_heights, 0, 1000,
      "The heights above the predicted ground, in metres, at which low, medium and high "
      "vegetation begin. Lower vegetation counts as ground. They need the classes 2, 3, 4 "
      "and 5, of which 3 and 4 may be merged into 5. With [], the network alone tells those "
      "apart.");
  settings.require(vegetation_heights.empty() || (vegetation_heights.size() == 3 &&
                                                  std::ranges::is_sorted(vegetation_heights)),
                   "vegetation_heights", "be three heights in rising order, or []");
  settings.read("merged_vegetation", merged_vegetation, asprs::kLowVegetation,
                asprs::kMediumVegetation,
                "The codes of vegetation that have further outputs of the head, whose "
                "probabilities are added to that of class 5. They are taken from the `--from` run, "
                "`--classes` and `--map`.");
}

Segmentation::Segmentation(const EncoderMaker& make_encoder, SegmentationOptions options,
                           transforms::SceneInput input)
    : Task(make_encoder()),
      options_(std::move(options)),
      input_(std::move(input)),
      merge_(add<nn::NormedMlp>(
          "merge", encoder().query_width() + (options_.point_features ? input_.feature_count() : 0),
          options_.merge)),
      classify_(add<nn::Linear>("classify", options_.merge.back(), output_count(options_),
                                nn::Init::kFanIn)) {
  if (options_.classes.size() < 2) {
    throw UsageError(
        "task.classes must have at least two codes, but has {}: train on data with two classes or "
        "more",
        options_.classes.size());
  }
  if (!options_.merged_vegetation.empty() &&
      std::ranges::count(options_.classes, asprs::kHighVegetation) == 0)
    throw UsageError("task.merged_vegetation needs the class 5");
  if (options_.auxiliary > 0 && !encoder().aux_widths().empty()) {
    aux_heads_ = &add<AuxHeads>("taps", encoder().aux_widths(), options_);
  }
  if (options_.heights > 0)
    heights_ =
        &add<nn::Linear>("heights", options_.merge.back(), kOrdinalHeights, nn::Init::kFanIn);
}

void Segmentation::prepare(Sample& sample, Random& random) const {
  sample.cloud = input_.for_training(sample.cloud, random);
  encoder().prepare(sample, random);

  // Labelled points come first, because a random choice would miss most of the sparse labels. The
  // others fill up the queries, so that the head's batch norms see the whole scene. Distillation
  // needs them, so it keeps half of the queries for them.
  const PointCloud& cloud = sample.cloud;
  const Tensor order = random.permutation(cloud.size());
  const Tensor has_label = transforms::has_label(cloud);
  const Tensor labelled = gather_rows(has_label, order);
  const Tensor unlabelled = order.masked_select(~labelled);
  const int64_t reserved =
      teacher_ == nullptr ? 0 : std::min(options_.queries / 2, unlabelled.size(0));
  const Tensor chosen =
      at::cat({order.masked_select(labelled).slice(0, 0, options_.queries - reserved), unlabelled})
          .slice(0, 0, options_.queries);
  const PointCloud queries = cloud.select(chosen);
  sample.add("queries", queries.xyz);
  sample.add("query_features", queries.fields.at("features"));
  sample.add("query_labels", queries.fields.at("label"));
  sample.add("query_weights", queries.fields.at("weight") * gather_rows(has_label, chosen));
  if (const auto excluded = queries.fields.find("excluded"); excluded != queries.fields.end())
    sample.add("query_excluded", excluded->second);
  if (heights_ != nullptr)
    sample.add("heights", ordinal_heights(cloud.xyz, cloud.fields.at("is_noise"), chosen));
}

Tensor Segmentation::head_features(const Tensor& encoded, const Tensor& point_features) const {
  return merge_(options_.point_features ? at::cat({encoded, point_features}, 1) : encoded);
}

Tensor Segmentation::logits(const Tensor& features) const {
  return class_logits(classify_(features), options_.classes);
}

Tensor Segmentation::query_logits(const Batch& batch) const {
  const Tensor encoded = encoder().encode(batch).at(ops::Scenes::in(batch, "queries"));
  return logits(head_features(encoded, batch.packed("query_features")));
}

void Segmentation::set_teacher(const std::function<std::shared_ptr<Task>()>& make) {
  if (options_.distillation == 0) return;
  teacher_ = std::dynamic_pointer_cast<Segmentation>(make());
  teacher_->to(classify_.parameters().front().device());
  teacher_->eval();
  for (const Tensor& parameter : teacher_->parameters()) parameter.requires_grad_(false);
}

Losses Segmentation::losses(const Batch& batch) {
  const QueryFeatures encoded = encoder().encode(batch).query(ops::Scenes::in(batch, "queries"));
  const Tensor features = head_features(encoded.features, batch.packed("query_features"));
  const Tensor predicted = logits(features);
  const Tensor original = teacher_ == nullptr ? Tensor() : teacher_->query_logits(batch);
  const Tensor scores = protect_kept_classes(predicted, options_.kept_classes, original);
  Losses all{{"cross_entropy", {summed_cross_entropy(scores, batch), total_weight(batch)}}};
  if (aux_heads_ != nullptr) {
    all["auxiliary"] = {aux_heads_->loss(encoded.aux_features, batch), total_weight(batch),
                        options_.auxiliary};
  }
  if (teacher_ != nullptr) {
    const Tensor target = original.log_softmax(1);
    const Tensor divergence = (target.exp() * (target - predicted.log_softmax(1))).sum(1);
    all["distillation"] = {(divergence * is_unlabelled(batch)).sum(), unlabelled_count(batch),
                           options_.distillation};
  }
  if (heights_ != nullptr) {
    all["heights"] =
        mean_of(bce_with_logits((*heights_)(features), batch.packed("heights")), options_.heights);
  }
  return all;
}

LossCounts Segmentation::counts(const Batch& batch) {
  return {{"cross_entropy", total_weight(batch)},
          {"auxiliary", total_weight(batch)},
          {"distillation", teacher_ == nullptr ? 0 : unlabelled_count(batch)},
          {"heights", static_cast<double>(batch.packed("queries").size(0) * kOrdinalHeights)}};
}

std::vector<std::string> Segmentation::class_parameters() const {
  return {"classify.weight", "classify.bias", "taps.classify.weight", "taps.classify.bias"};
}

std::vector<int64_t> Segmentation::merged_classes() const { return options_.merged_vegetation; }

Tensor Segmentation::point_logits(const PointCloud& cloud, const Tensor& rows) const {
  const auto classify = [&](const Tensor& features, const Tensor& chunk) {
    const Tensor inputs = gather_rows(cloud.fields.at("features"), chunk).to(features.device());
    return logits(head_features(features, inputs));
  };
  const std::vector<double>& limits = options_.vegetation_heights;
  if (!options_.ground_check && limits.empty())
    return encoder().query_points(cloud, rows, classify);

  // The rules need the ground of the whole tile, whichever points are wanted.
  const Tensor probabilities =
      encoder().query_points(cloud, at::arange(cloud.size()), classify).softmax(1);
  if (options_.ground_check) correct_ground(cloud.xyz, options_.classes, probabilities);
  if (!limits.empty())
    split_vegetation(cloud.xyz, options_.classes,
                     {limits[0] / input_.voxel, limits[1] / input_.voxel, limits[2] / input_.voxel},
                     probabilities);
  constexpr double kMinProbability = 1e-9;
  return gather_rows(probabilities, rows).clamp_min_(kMinProbability).log_();
}

std::vector<Picture> Segmentation::illustrate(const Batch& batch) {
  const auto queries = ops::Scenes::in(batch, "queries");
  const Tensor encoded = encoder().encode(batch).at(queries);
  const Tensor predicted = logits(head_features(encoded, batch.packed("query_features"))).argmax(1);
  return in_rows(batch.size(), [&](int64_t i) {
    return labelling_pictures(queries.of(i), queries.of(i, batch.packed("query_labels")),
                              queries.of(i, predicted), queries.of(i, encoded),
                              layer_names("class", options_.classes));
  });
}

}  // namespace pointveil
