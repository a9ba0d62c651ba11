#include "pointveil/tasks/detection/detector.h"

#include <torch/utils.h>

#include "pointveil/core/error.h"
#include "pointveil/ops/shape_context.h"
#include "pointveil/ops/voxels.h"
#include "pointveil/tasks/pictures.h"

namespace pointveil {
namespace {

constexpr ops::ContextBins::Partition kContextBins{.polar = 4, .azimuth = 12, .radial = 3};

}  // namespace

void DetectorOptions::declare(Settings& settings) {
  settings.read("classes", classes, 0, std::numeric_limits<int32_t>::max());
  std::string named;  // a workflow reads it, and orders the lists by it before a model is built
  settings.read("named", named);
  settings.read("sizes", sizes, 1e-6, 1e6);
  settings.read("overlap", overlap, 0, 1);
  settings.read("least_score", least_score, 0, 1);
  settings.read("context", context, 0, 10);
}

Detector::Detector(const EncoderMaker& make_encoder, DetectorOptions options,
                   transforms::FrameInput input)
    : Task(make_encoder()), options_(std::move(options)), input_(std::move(input)) {
  if (options_.classes.empty() || options_.sizes.size() != 3 * options_.classes.size()) {
    throw UsageError(
        "task.sizes must have a length, a width and a height for each of the {} classes, or be []",
        class_count());
  }
  templates_ = (at::tensor(options_.sizes).view({-1, 3}) / input_.unit()).to(at::kFloat);
}

void Detector::fill(Sample& sample, const transforms::Framed& scene, Random& random) const {
  sample.cloud = scene.cloud;
  encoder().prepare(sample, random);
  sample.add("points", scene.positions);
  sample.add("boxes", scene.cloud.boxes);
  sample.add("box_classes", scene.cloud.box_classes);
  prepare_head(sample, scene);
}

void Detector::ask_about(Sample& sample, const Tensor& places) const {
  sample.add("places", places);
  if (options_.context == 0) return;
  const ops::Voxelisation voxels = ops::voxelise(sample.cloud.xyz);
  const double radius = options_.context * input_.span;
  sample.add("context", ops::shape_context(places, voxels.mean(sample.cloud.xyz),
                                           {radius, 10 * radius, {kContextBins}}));
}

QueryFeatures Detector::surroundings(const Batch& batch) const {
  QueryFeatures answer = encoder().encode(batch).around(ops::Scenes::in(batch, "places"));
  if (options_.context > 0)
    answer.features =
        at::cat({answer.features, batch.packed("context").type_as(answer.features)}, 1);
  return answer;
}

int64_t Detector::surroundings_width() const {
  return encoder().surroundings_width() + (options_.context > 0 ? kContextBins.count() : 0);
}

void Detector::prepare(Sample& sample, Random& random) const {
  fill(sample, input_.augment(sample.cloud, random), random);
}

Detections Detector::detect(const PointCloud& scene) const {
  const torch::NoGradGuard no_grad;
  Random fixed("inference");
  const transforms::Framed framed = input_.present(scene);
  std::array samples{Sample(scene)};
  fill(samples[0], framed, fixed);

  const Detections found = find(Batch(samples)).at(0);
  const Tensor units = found.boxes.to(at::kCPU, at::kDouble);
  return {boxes_of(centres_of(units) * input_.unit() + at::tensor(framed.origin, at::kDouble),
                   sizes_of(units) * input_.unit(), yaws_of(units)),
          found.classes.cpu(), found.scores.cpu(), found.chances.cpu()};
}

std::vector<Picture> Detector::illustrate(const Batch& batch) {
  const std::vector<Detections> found = find(batch);
  return in_rows(batch.size(), [&](int64_t i) {
    return detection_pictures(
        rows_of_sample(batch, "points", i),
        {rows_of_sample(batch, "boxes", i), rows_of_sample(batch, "box_classes", i)}, found[i],
        options_.classes);
  });
}

Tensor rows_of_sample(const Batch& batch, const std::string& name, int64_t i) {
  const auto starts = elements<int64_t>(batch.offsets(name));
  return batch.packed(name).slice(0, starts[i], starts[i + 1]);
}

}  // namespace pointveil
