#include "pointveil/tasks/pretrain/msp/shape_prediction.h"

#include "pointveil/core/error.h"
#include "pointveil/tasks/losses.h"
#include "pointveil/tasks/pictures.h"
#include "pointveil/tasks/pretrain/msp/cube_mask.h"

namespace pointveil {
namespace {

Tensor random_subset(const Tensor& rows, int64_t count, Random& random) {
  return gather_rows(
      rows, std::get<0>(random.choose(std::min(count, rows.size(0)), rows.size(0)).sort()));
}

}  // namespace

void ShapePredictionOptions::declare(Settings& settings) {
  settings.read("cube", cube, 1, 1000, "The side of the cubes that are masked, in voxels.");
  settings.read("mask_ratio", mask_ratio, 0.01, 0.99,
                "The fraction of the occupied cubes that is masked.");
  settings.read(
      "keypoints", keypoints, 2, 10'000'000,
      "The number of points of a crop that the decoder gets. Self-attention draws this many in "
      "all. Cross-attention draws this many masked points and twice as many visible ones.");
  targets.declare(settings);
  settings.read(
      "teacher_decay", teacher_decay, 0, 1,
      "The EMA decay (momentum) of the teacher. A short run uses 1 - 20 / steps if that is lower.");
  decoder.declare(settings);
}

ShapePrediction::ShapePrediction(const EncoderMaker& make_encoder, ShapePredictionOptions options,
                                 transforms::SceneInput input)
    : PretextTask(make_encoder()),
      options_(std::move(options)),
      input_(std::move(input)),
      targets_(fixed_targets(options_.targets, input_)),
      teacher_(options_.targets.deep_feature > 0 ? &add<Teacher>("teacher", make_encoder())
                                                 : nullptr),
      decoder_(add<ShapeDecoder>("decoder", options_.decoder, encoder().query_width())),
      predictor_(add<nn::Linear>("predictor", options_.decoder.layer.width, predicted_width(),
                                 nn::Init::kFanIn)) {
  if (predicted_width() == 0) {
    throw UsageError(
        "there is nothing to predict: each target has a weight of 0, or needs a field that the "
        "data lacks");
  }
}

int64_t ShapePrediction::predicted_width() const {
  int64_t width = teacher_ == nullptr ? 0 : encoder().query_width();
  for (const Target& target : targets_) width += target.width;
  return width;
}

void ShapePrediction::reset_parameters(Random& /*random*/) {
  if (teacher_ != nullptr) teacher_->copy(encoder());
}

std::pair<int64_t, int64_t> ShapePrediction::keypoint_counts(int64_t visible,
                                                             int64_t hidden) const {
  const int64_t count = options_.keypoints;
  if (options_.decoder.attention != "self") return {2 * count, count};
  const int64_t masked = std::clamp<int64_t>(count * hidden / (visible + hidden), 1, count - 1);
  return {count - masked, masked};
}

void ShapePrediction::prepare(Sample& sample, Random& random) const {
  mask(sample, input_.augmented(sample.cloud, random), random);
}

void ShapePrediction::mask(Sample& sample, const PointCloud& scene, Random& random) const {
  const Tensor is_hidden = mask_cubes(scene.xyz, options_.cube, options_.mask_ratio, random);
  const Tensor visible = (~is_hidden).nonzero().flatten();
  // A scene of one cube has no masked point. It gets a placeholder, which the loss does not count.
  const Tensor hidden =
      is_hidden.any().item<bool>() ? is_hidden.nonzero().flatten() : visible.slice(0, 0, 1);

  // Features are computed after masking, so no hidden point shows in a height or a voxel's mean.
  sample.cloud = input_.add_features(scene.select(visible));
  encoder().prepare(sample, random);

  const auto [visible_count, hidden_count] = keypoint_counts(visible.size(0), hidden.size(0));
  const Tensor keypoints = random_subset(hidden, hidden_count, random);
  sample.add("visible", gather_rows(scene.xyz, random_subset(visible, visible_count, random)));
  sample.add("hidden", gather_rows(scene.xyz, keypoints));
  sample.add("all_visible", sample.cloud.xyz);  // these two are for pictures
  sample.add("all_hidden", gather_rows(scene.xyz, hidden));
  sample.add("counted", gather_rows(is_hidden, keypoints));

  for (const Target& target : targets_) target.prepare(sample, scene, keypoints);
  if (teacher_ != nullptr) {
    Sample whole(input_.add_features(scene));
    encoder().prepare(whole, random);
    sample.nest("whole", whole);
  }
}

NamedTensors ShapePrediction::predict(const Batch& batch) const {
  const auto visible = ops::Scenes::in(batch, "visible");
  const Tensor features = encoder().encode(batch).query(visible).features;
  const Tensor all = predictor_(decoder_(features, visible, ops::Scenes::in(batch, "hidden")));

  std::vector<int64_t> widths;
  for (const Target& target : targets_) widths.push_back(target.width);
  if (teacher_ != nullptr) widths.push_back(encoder().query_width());
  const std::vector<Tensor> parts = all.split_with_sizes(widths, 1);

  NamedTensors predictions;
  for (size_t i = 0; i < targets_.size(); ++i) predictions[targets_[i].name] = parts[i];
  if (teacher_ != nullptr) predictions["deep_feature"] = parts.back();
  return predictions;
}

Losses ShapePrediction::losses(const Batch& batch) {
  const Tensor& counted = batch.packed("counted");
  const auto hidden = ops::Scenes::in(batch, "hidden");
  // The teacher runs first, so that its activations are freed before the student's are stored.
  const Tensor teacher_features =
      teacher_ == nullptr ? Tensor() : teacher_->features(batch.nested("whole"), hidden);
  const NamedTensors predicted = predict(batch);

  Losses all;
  for (const Target& target : targets_) {
    const auto [losses, valid] = target.loss(predicted.at(target.name), batch);
    all[target.name] = mean_of(losses, valid.defined() ? counted & valid : counted, target.weight);
  }
  if (teacher_ != nullptr) {
    const Tensor cosines =
        (l2_normalise_rows(predicted.at("deep_feature")) * teacher_features).sum(1);
    all["deep_feature"] = mean_of(1 - cosines, counted, options_.targets.deep_feature);
    all["teacher_spread"] =
        Loss::measure(Teacher::spread(teacher_features, hidden.offsets), batch.size());
  }
  return all;
}

std::string ShapePrediction::why_trivial(const Batch& batch) const {
  const Tensor xyz = at::cat({batch.packed("all_visible"), batch.packed("all_hidden")});
  if (std::string why = why_nothing_to_mask(xyz, options_.cube, input_.voxel); !why.empty())
    return why;
  const auto is_empty = [&](const Target& target) {
    return target.is_empty && target.is_empty(batch);
  };
  if (teacher_ != nullptr || !std::ranges::all_of(targets_, is_empty)) return {};
  return fmt::format(
      "no hidden point has another within {} voxels, so every target is the same. Raise "
      "task.radius or input.voxel",
      options_.targets.bins.radius);
}

void ShapePrediction::after_update(int64_t steps) {
  // The EMA must forget the initial weights early, so its time constant is at most steps / 20.
  const double max_decay = std::max(0.0, 1 - 20 / static_cast<double>(steps));
  if (teacher_ != nullptr)
    teacher_->ema_update(encoder(), std::min(options_.teacher_decay, max_decay));
}

std::vector<Picture> ShapePrediction::illustrate(const Batch& batch) {
  const auto visible = ops::Scenes::in(batch, "all_visible");
  const auto masked = ops::Scenes::in(batch, "all_hidden");
  const auto hidden = ops::Scenes::in(batch, "hidden");
  const Tensor features = encoder().encode(batch).at(visible);
  const NamedTensors predicted = predict(batch);
  return in_rows(batch.size(), [&](int64_t i) -> std::vector<Picture> {
    const Picture::Layer visible_layer{"visible", visible.of(i)};
    const Picture::Layer cubes{.name = "masked cubes",
                               .xyz = cube_edges(masked.of(i).cpu(), options_.cube),
                               .lines = true};
    Picture prediction{{visible_layer}, "Prediction"};
    for (const Target& target : targets_) {
      if (!target.draw) continue;
      prediction.layers.push_back(
          target.draw(hidden.of(i, predicted.at(target.name)), hidden.of(i)));
    }
    return {{{visible_layer, {"masked", masked.of(i)}, cubes}, "Mask"},
            prediction,
            feature_picture(visible_layer.xyz, visible.of(i, features))};
  });
}

std::vector<Picture> ShapePrediction::explain(const PointCloud& cloud, Random& random) {
  PointCloud scene = input_.for_inference(cloud);
  scene.xyz = scene.xyz - scene.xyz.amin(0);  // as in training with the paper's features
  std::array samples{Sample(cloud)};
  mask(samples[0], scene, random);
  return input_mask_prediction(scene.xyz, illustrate(Batch(samples)));
}

}  // namespace pointveil
