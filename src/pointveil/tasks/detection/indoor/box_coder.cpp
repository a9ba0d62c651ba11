#include "pointveil/tasks/detection/indoor/box_coder.h"

#include <numbers>
#include <numeric>

#include "pointveil/tasks/detection/axis.h"
#include "pointveil/tasks/detection/losses.h"

namespace pointveil {
namespace {

constexpr double kFullTurn = 2 * std::numbers::pi;

/// From `values` [..., n * width], gathers the group of channels that `choice` [...] indexes.
Tensor select_channels(const Tensor& values, const Tensor& choice, int64_t width) {
  return values.gather(-1, choice.unsqueeze(-1) * width + at::arange(width, choice.options()));
}

}  // namespace

HeadingBins::Errors HeadingBins::errors(const Tensor& outputs, const Tensor& yaws) const {
  const auto parts = outputs.chunk(2, -1);
  if (by_axis) {
    constexpr double kFacingWeight = 0.3;  // many objects have no front
    return {(parts[0] - on_circle(2 * yaws)).square().sum(-1),
            kFacingWeight * (parts[1] - on_circle(yaws)).norm(2, -1)};
  }
  const Tensor in_bins = (yaws * (static_cast<double>(count) / kFullTurn) + 0.5).remainder(count);
  const Tensor bin = in_bins.to(at::kLong).clamp_max(count - 1);
  return {cross_entropy(parts[0], bin),
          select_channels(parts[1], bin, 1).squeeze(-1) - 2 * (in_bins - bin - 0.5)};
}

Tensor HeadingBins::decode(const Tensor& outputs) const {
  const auto parts = outputs.chunk(2, -1);
  if (by_axis) return yaw_along(parts[0], parts[1]).detach();
  const Tensor bin = parts[0].argmax(-1);
  const double step = count == 1 ? 0 : kFullTurn / static_cast<double>(count);
  return (bin + select_channels(parts[1], bin, 1).squeeze(-1) / 2) * step;
}

BoxCoder::BoxCoder(Tensor templates, HeadingBins headings, bool by_template)
    : templates_(std::move(templates)), headings_(headings), by_template_(by_template) {
  const int64_t classes = templates_.size(0);
  const int64_t choices = by_template ? classes : 0;
  widths_ = {3, 2 * headings.count, choices, 3 * std::max<int64_t>(1, choices), classes};
}

int64_t BoxCoder::width() const { return std::reduce(widths_.begin(), widths_.end()); }

BoxCoder::Errors BoxCoder::errors(const Tensor& outputs, const Tensor& positions,
                                  const Tensor& boxes, const Tensor& classes) const {
  const std::vector<Tensor> parts = split(outputs);
  Errors result{.centre = positions + parts[0] - centres_of(boxes),
                .heading = headings_.errors(parts[1], yaws_of(boxes)),
                .semantic_class = cross_entropy(parts[4], classes)};
  if (by_template_) {
    result.size_class = cross_entropy(parts[2], classes);
    result.size = 1 + select_channels(parts[3], classes, 3) -
                  sizes_of(boxes) / gather_rows(templates_.type_as(boxes), classes);
  } else {
    result.size_class = at::zeros_like(result.semantic_class);
    result.size = parts[3] - sizes_of(boxes);
  }
  return result;
}

Tensor BoxCoder::boxes(const Tensor& outputs, const Tensor& positions) const {
  constexpr double kMinSize = 1e-3;
  const std::vector<Tensor> parts = split(outputs);
  Tensor sizes = parts[3];
  if (by_template_) {
    const Tensor choice = parts[2].argmax(-1);
    sizes =
        gather_rows(templates_.type_as(sizes), choice) * (1 + select_channels(parts[3], choice, 3));
  }
  return boxes_of(positions + parts[0], sizes.clamp_min(kMinSize), headings_.decode(parts[1]));
}

}  // namespace pointveil
