#include "pointveil/tasks/detection/detections.h"

#include "pointveil/core/box.h"
#include "pointveil/tasks/pictures.h"

namespace pointveil {
namespace {

/// The ends of each box's twelve edges, and of a cross on its front.
Tensor outlines(const Tensor& boxes) {
  constexpr auto kEnds = std::to_array(
      {0, 1, 2, 3, 4, 5, 6, 7, 0, 2, 1, 3, 4, 6, 5, 7, 0, 4, 1, 5, 2, 6, 3, 7, 1, 7, 3, 5});
  std::vector<double> ends;
  for (const Box& box : as_boxes(boxes)) {
    const auto corners = box.corners();
    for (const int end : kEnds) ends.insert(ends.end(), corners[end].begin(), corners[end].end());
  }
  return at::tensor(ends).view({-1, 3});
}

}  // namespace

Detections Detections::of(const Tensor& boxes, const Tensor& classes, const Tensor& scores,
                          int64_t class_count) {
  const Tensor one_hot = classes.unsqueeze(1) == at::arange(class_count, classes.options());
  return {boxes, classes, scores, one_hot * scores.unsqueeze(1)};
}

Detections Detections::none(int64_t class_count) {
  return of(at::empty({0, 7}, at::kDouble), at::empty({0}, at::kLong), at::empty({0}), class_count);
}

Detections Detections::join(const std::vector<Detections>& parts) {
  const auto joined = [&](Tensor Detections::* member) {
    std::vector<Tensor> all;
    all.reserve(parts.size());
    for (const Detections& part : parts) all.push_back(part.*member);
    return at::cat(all);
  };
  return {joined(&Detections::boxes), joined(&Detections::classes), joined(&Detections::scores),
          joined(&Detections::class_scores)};
}

Detections Detections::select(const Tensor& which) const {
  return {boxes.index({which}), classes.index({which}), scores.index({which}),
          class_scores.index({which})};
}

std::vector<Picture> detection_pictures(const Tensor& xyz, const Detections& truth,
                                        const Detections& predicted,
                                        const std::vector<int64_t>& codes) {
  const std::vector<std::string> names = layer_names("class", codes);
  const auto draw = [&](const char* title, const Detections& shown) {
    Picture picture{{{"unlabelled", xyz}}, title};
    for (int64_t row = 0; row < std::ssize(names); ++row) {
      const Tensor boxes = shown.boxes.index({shown.classes == row});
      if (boxes.size(0) > 0)
        picture.layers.push_back({names[row], outlines(boxes), {}, /*lines=*/true});
    }
    return picture;
  };
  return {draw("Truth", truth),
          draw("Prediction", predicted.select(predicted.scores >= kDefaultMinScore))};
}

}  // namespace pointveil
