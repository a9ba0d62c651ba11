#include "pointveil/tasks/detection/outdoor/outdoor_detector.h"

#include "pointveil/core/error.h"
#include "pointveil/ops/boxes.h"

namespace pointveil {

void OutdoorOptions::declare(Settings& settings) {
  overlap = 0.7;
  least_score = 0.1;
  DetectorOptions::declare(settings);
  settings.read(
      "cell", cell, 1, 16,
      "The side of a cell of the bird's-eye-view (BEV) map, in voxels: the map's stride.");
  settings.read(
      "border", border, 0, 8,
      "How many cells the BEV map extends beyond the points. It is not used with `input.range`.");
  settings.read("merge", merge, 1, 4096,
                "The widths of the MLP between the encoder's features and the BEV map.");
  settings.read(
      "widths", widths, 1, 2048,
      "The channels of the two blocks of the 2D backbone, at full and at half resolution.");
  settings.read("depth", depth, 1, 32,
                "The number of convolutions in each block of the 2D backbone.");
  settings.read(
      "up_width", up_width, 1, 2048,
      "The channels of each block's output at full resolution, before the two are concatenated.");
  settings.read("norm_momentum", norm_momentum, 1e-4, 1,
                "The momentum of the batch norms in the 2D backbone and the head.");
  settings.require(widths.size() == 2, "widths", "have 2 values");
}

OutdoorDetector::OutdoorDetector(const EncoderMaker& make_encoder, const OutdoorOptions& options,
                                 const transforms::FrameInput& input)
    : Detector(make_encoder, options, input),
      options_(options),
      merge_(add<nn::NormedMlp>("merge", query_feature_width(), options.merge)),
      fine_up_(add<nn::Linear>("map.fine_up.0", options.widths[0], options.up_width,
                               nn::Init::kFanIn, /*with_bias=*/false)),
      fine_norm_relu_(add<nn::BatchNorm>("map.fine_up.1", options.up_width, nn::Activation::kRelu,
                                         nn::NormOptions{1e-3, options.norm_momentum})),
      coarse_up_(add_unit("map.coarse_up", 4, options.widths[1], options.up_width)) {
  const std::vector<int64_t>& widths = options.widths;
  for (int64_t i = 0; i < options.depth; ++i) {
    fine_.push_back(&add_unit(fmt::format("map.fine.{}", i), kBevKernelVolume,
                              i == 0 ? options.merge.back() : widths[0], widths[0]));
    coarse_.push_back(&add_unit(fmt::format("map.coarse.{}", i), kBevKernelVolume,
                                widths[i == 0 ? 0 : 1], widths[1]));
  }
}

nn::ConvUnit& OutdoorDetector::add_unit(const std::string& path, int64_t kernel_volume,
                                        int64_t inputs, int64_t outputs, bool with_bias) {
  return add<nn::ConvUnit>(path, kernel_volume, inputs, outputs, with_bias, nn::Activation::kRelu,
                           options_.norm_momentum);
}

void OutdoorDetector::prepare_head(Sample& sample,
                                   const transforms::PreprocessedFrame& scene) const {
  const std::vector<double>& range = input().range;
  const double height = range.empty() ? templates().select(1, 2).mean().item<double>() / 2
                                      : (range[2] + range[5]) / 2 / input().unit();
  const BevMap map = BevMap::of(scene, input(), options_.cell, options_.border);
  map.add_to(sample);
  add_queries(sample, scene.in_voxels(map.centres(height)));
  prepare_targets(sample, map);
}

Tensor OutdoorDetector::map_features(const Batch& batch, const BevBatch& maps) const {
  Tensor fine = merge_(query_features(batch).features);
  for (const nn::ConvUnit* unit : fine_) fine = (*unit)(fine, maps.fine);
  Tensor coarse = fine;
  for (const nn::ConvUnit* unit : coarse_)
    coarse = (*unit)(coarse, unit == coarse_.front() ? maps.down : maps.coarse);
  return at::cat({fine_norm_relu_(fine_up_(fine)), coarse_up_(coarse, maps.up)}, 1);
}

Tensor OutdoorDetector::top_candidates(const Tensor& scores, int64_t count) const {
  if (!all_finite(scores)) throw Error("the model's scores are not finite: its training diverged");
  const auto [best, rows] = scores.topk(std::min(count, scores.size(0)));
  return rows.masked_select(best > options_.least_score);
}

Detections OutdoorDetector::apply_nms(const Detections& detections) const {
  return detections.select(ops::suppress(detections.boxes, detections.scores,
                                         at::zeros_like(detections.classes), options_.overlap,
                                         ops::Overlap::kBev));
}

}  // namespace pointveil
