#include "pointveil/tasks/detection/indoor/box_coder.h"

#include <numbers>
#include <numeric>

#include "pointveil/tasks/detection/axis.h"
#include "pointveil/tasks/detection/losses.h"

namespace pointveil {
namespace {

constexpr double kFullTurn = 2 * std::numbers::pi;

/// Of `values` [..., n * width], the run that `choice` [...] names: [..., width].
Tensor chosen(const Tensor& values, const Tensor& choice, int64_t width) {
  return values.gather(-1, choice.unsqueeze(-1) * width + at::arange(width, choice.options()));
}

}  // namespace

HeadingBins::Errors HeadingBins::errors(const Tensor& outputs, const Tensor& yaws) const {
  const auto parts = outputs.chunk(2, -1);
  if (by_axis) {
    constexpr double kFacingShare = 0.3;  // many objects have no front
    return {(parts[0] - on_circle(2 * yaws)).square().sum(-1),
            kFacingShare * (parts[1] - on_circle(yaws)).norm(2, -1)};
  }
  const Tensor in_bins = (yaws * (static_cast<double>(count) / kFullTurn) + 0.5).remainder(count);
  const Tensor bin = in_bins.to(at::kLong).clamp_max(count - 1);
  return {cross_entropy(parts[0], bin),
          chosen(parts[1], bin, 1).squeeze(-1) - 2 * (in_bins - bin - 0.5)};
}

Tensor HeadingBins::decode(const Tensor& outputs) const {
  const auto parts = outputs.chunk(2, -1);
  if (by_axis) return yaw_along(parts[0], parts[1]).detach();
  const Tensor bin = parts[0].argmax(-1);
  const double step = count == 1 ? 0 : kFullTurn / static_cast<double>(count);
  return (bin + chosen(parts[1], bin, 1).squeeze(-1) / 2) * step;
}

BoxCoder::BoxCoder(Tensor templates, HeadingBins headings, bool by_template)
    : templates_(std::move(templates)), headings_(headings), by_template_(by_template) {
  const int64_t classes = templates_.size(0);
  const int64_t choices = by_template ? classes : 0;
  widths_ = {3, 2 * headings.count, choices, 3 * std::max<int64_t>(1, choices), classes};
}

int64_t BoxCoder::width() const { return std::reduce(widths_.begin(), widths_.end()); }

BoxCoder::Errors BoxCoder::errors(const Tensor& outputs, const Tensor& places, const Tensor& boxes,
                                  const Tensor& classes) const {
  const std::vector<Tensor> parts = split(outputs);
  Errors found{.centre = places + parts[0] - centres_of(boxes),
               .heading = headings_.errors(parts[1], yaws_of(boxes)),
               .semantic_class = cross_entropy(parts[4], classes)};
  if (by_template_) {
    found.size_class = cross_entropy(parts[2], classes);
    found.size = 1 + chosen(parts[3], classes, 3) -
                 sizes_of(boxes) / gather_rows(templates_.type_as(boxes), classes);
  } else {
    found.size_class = at::zeros_like(found.semantic_class);
    found.size = parts[3] - sizes_of(boxes);
  }
  return found;
}

Tensor BoxCoder::boxes(const Tensor& outputs, const Tensor& places) const {
  constexpr double kMinSize = 1e-3;
  const std::vector<Tensor> parts = split(outputs);
  Tensor sizes = parts[3];
  if (by_template_) {
    const Tensor choice = parts[2].argmax(-1);
    sizes = gather_rows(templates_.type_as(sizes), choice) * (1 + chosen(parts[3], choice, 3));
  }
  return boxes_of(places + parts[0], sizes.clamp_min(kMinSize), headings_.decode(parts[1]));
}

}  // namespace pointveil
