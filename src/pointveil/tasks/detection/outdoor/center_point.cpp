#include "pointveil/tasks/detection/outdoor/center_point.h"

#include "pointveil/ops/voxels.h"
#include "pointveil/tasks/detection/axis.h"
#include "pointveil/tasks/detection/losses.h"

namespace pointveil {
namespace {

/// The row of the cell at (x, y), or -1.
int64_t row_at(std::span<const int64_t> keys, int64_t x, int64_t y) {
  const auto key = std::ranges::lower_bound(keys, ops::voxel_key(x, y, 0));
  return key != keys.end() && *key == ops::voxel_key(x, y, 0) ? key - keys.begin() : -1;
}

/// Draws a Gaussian around the cell at (x, y) into `heat` [cells], keeping the maximum at each
/// cell.
void draw_gaussian(const Tensor& heat, std::span<const int64_t> keys, int64_t x, int64_t y,
                   int64_t radius) {
  const double sigma = static_cast<double>(2 * radius + 1) / 6;
  auto values = heat.accessor<float, 1>();
  for (int64_t dx = -radius; dx <= radius; ++dx) {
    for (int64_t dy = -radius; dy <= radius; ++dy) {
      const double level = std::exp(-static_cast<double>(dx * dx + dy * dy) / (2 * sigma * sigma));
      if (const int64_t row = row_at(keys, x + dx, y + dy); row >= 0)
        values[row] = std::max(values[row], static_cast<float>(level));
    }
  }
}

/// The regression targets for a box at the cell with this corner.
std::array<double, 10> regression_targets(const Box& box, const Vec3& corner, double cell) {
  return {(box.centre[0] - corner[0]) / cell,
          (box.centre[1] - corner[1]) / cell,
          box.centre[2] - corner[2],
          std::log(box.size[0]),
          std::log(box.size[1]),
          std::log(box.size[2]),
          std::cos(box.yaw),
          std::sin(box.yaw),
          std::cos(2 * box.yaw),
          std::sin(2 * box.yaw)};
}

}  // namespace

double gaussian_radius(double length, double width) {
  constexpr double kOverlap = 0.1;
  const double sum = length + width;
  const double rest = 4 * length * width * (1 - kOverlap);
  return std::min({(sum + std::sqrt(sum * sum - rest / (1 + kOverlap))) / 2,
                   sum + std::sqrt(sum * sum - rest),
                   std::sqrt(kOverlap * (kOverlap * sum * sum + rest)) - kOverlap * sum});
}

void CenterPointOptions::declare(Settings& settings) {
  OutdoorOptions::declare(settings);
  settings.read("width", width, 1, 2048,
                "The channels of the head's shared convolution and branches.");
  settings.read("least_radius", least_radius, 0, 32,
                "The minimum radius of an object's Gaussian in the heatmap, in cells.");
  settings.read("spread", spread, 0, 4,
                "How far from an object's centre, in cells, other cells also regress its box. With "
                "0, only the centre cell does, as in the paper.");
  settings.read("axis", axis,
                "Whether to regress the box's axis (twice the yaw) as well, which is learned "
                "sooner than the direction it faces.");
}

CenterPoint::CenterPoint(const EncoderMaker& make_encoder, const CenterPointOptions& options,
                         const transforms::FrameInput& input)
    : OutdoorDetector(make_encoder, options, input),
      options_(options),
      shared_(
          add_unit("shared", kBevKernelVolume, map_width(), options.width, /*with_bias=*/true)) {
  for (const auto& [name, outputs] : std::initializer_list<std::pair<std::string, int64_t>>{
           {"heat", class_count()},
           {"box.offset", 2},
           {"box.z", 1},
           {"box.size", 3},
           {"box.heading", options.axis ? 4 : 2}}) {
    branches_.push_back(
        {add_unit(name + ".hidden", kBevKernelVolume, options.width, options.width,
                  /*with_bias=*/true),
         add<nn::SparseConv>(name + ".out", kBevKernelVolume, options.width, outputs,
                             /*with_bias=*/true)});
  }
}

void CenterPoint::reset_parameters(Random& random) {
  const double kaiming = std::sqrt(2 / static_cast<double>(kBevKernelVolume * options_.width));
  for (const auto& [path, values] : weights()) {
    if (path == "heat.out.bias") values.fill_(-2.19);
    if (path.starts_with("box.") && values.dim() == 3)
      values.normal_(0, kaiming, random.generator());
  }
}

CenterPoint::Output CenterPoint::forward(const Batch& batch) const {
  const BevBatch maps(batch);
  const Tensor shared = shared_(map_features(batch, maps), maps.fine);
  std::vector<Tensor> outputs;
  outputs.reserve(branches_.size());
  for (const auto& [hidden, out] : branches_)
    outputs.push_back(out(hidden(shared, maps.fine), maps.fine));
  return {outputs[0], at::cat(at::TensorList(outputs).slice(1), 1)};
}

void CenterPoint::prepare_targets(Sample& sample, const BevMap& map) const {
  constexpr double kMaxRadius = 256;
  const auto keys = elements<int64_t>(map.keys);
  const auto corners = map.corners.accessor<float, 2>();
  const Tensor first = ops::voxel_coordinates(map.keys.slice(0, 0, 1));
  const auto classes = sample.cloud.box_classes.accessor<int64_t, 1>();

  const Tensor heat = at::zeros({map.size(), class_count()});
  std::vector<int64_t> peaks;
  std::vector<double> targets;
  for (int64_t i = 0; const Box& box : as_boxes(sample.cloud.boxes.slice(0, 0, kMaxBoxes))) {
    const Tensor class_heat = heat.select(1, classes[i++]);
    const auto cell_along = [&](int64_t axis) {
      const double cells = std::floor((box.centre[axis] - corners[0][axis]) / map.cell);
      return elements<int64_t>(first)[axis] + static_cast<int64_t>(cells);
    };
    const int64_t x = cell_along(0);
    const int64_t y = cell_along(1);
    if (row_at(keys, x, y) < 0) continue;  // no point is near it
    const double radius =
        std::min(kMaxRadius, gaussian_radius(box.size[0] / map.cell, box.size[1] / map.cell));
    draw_gaussian(class_heat, keys, x, y,
                  std::max(options_.least_radius, static_cast<int64_t>(radius)));
    for (int64_t dx = -options_.spread; dx <= options_.spread; ++dx) {
      for (int64_t dy = -options_.spread; dy <= options_.spread; ++dy) {
        const int64_t row = row_at(keys, x + dx, y + dy);
        if (row < 0) continue;
        peaks.push_back(row);
        std::ranges::copy(
            regression_targets(box, {corners[row][0], corners[row][1], corners[row][2]}, map.cell),
            std::back_inserter(targets));
      }
    }
  }
  sample.add("heat", heat);
  sample.add_indices("peaks", at::tensor(peaks, at::kLong), "cells");
  sample.add("peak_boxes",
             at::tensor(targets).view({-1, 10}).slice(1, 0, options_.axis ? 10 : 8).to(at::kFloat));
}

Losses CenterPoint::losses(const Batch& batch) {
  const Output out = forward(batch);
  const Tensor& target = batch.packed("heat");
  const Tensor is_peak = target == 1;
  const Tensor p = out.heat.sigmoid().clamp(1e-4, 1 - 1e-4);
  const Tensor focal = -at::where(is_peak, (1 - p).square() * p.log(),
                                  (1 - target).square().square() * p.square() * (1 - p).log());
  const Tensor error = gather_rows(out.boxes, batch.packed("peaks")) - batch.packed("peak_boxes");
  return {{"heat", {focal.sum(), is_peak.sum().item<double>()}},
          {"box", mean_of(error.abs().sum(1), 2)}};
}

std::vector<Detections> CenterPoint::detect_batch(const Batch& batch) const {
  const Output out = forward(batch);
  const ops::Scenes cells = ops::Scenes::in(batch, "cells");
  const double side = static_cast<double>(options_.cell) / input().span;
  std::vector<Detections> all;
  for (int64_t i = 0; i < batch.size(); ++i) {
    const Tensor scores = cells.of(i, out.heat).sigmoid().flatten();
    const Tensor best = top_candidates(scores, kMaxBoxes);
    const Tensor rows = cells.start(i) + best.floor_divide(class_count());
    const Tensor values = gather_rows(out.boxes, rows);
    const Tensor centres = gather_rows(cells.xyz, rows) +
                           at::cat({side * values.slice(1, 0, 2), values.slice(1, 2, 3)}, 1);
    const Tensor boxes = boxes_of(centres, decode_log_sizes(values.slice(1, 3, 6)),
                                  options_.axis ? yaw_along(values.slice(1, 8), values.slice(1, 6))
                                                : angle_of(values.slice(1, 6)));
    Detections detections =
        Detections::of(boxes, best % class_count(), gather_rows(scores, best), class_count());
    if (!input().range.empty()) {
      const auto ends = (at::tensor(input().range).to(centres.device()) / input().unit()).chunk(2);
      detections = detections.select(((centres >= ends[0]) & (centres <= ends[1])).all(1));
    }
    all.push_back(apply_nms(detections));
  }
  return all;
}

}  // namespace pointveil
