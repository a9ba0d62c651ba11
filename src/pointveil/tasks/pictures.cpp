#include "pointveil/tasks/pictures.h"

#include <fmt/format.h>

namespace pointveil {

Tensor principal_components(const Tensor& features) {
  const Tensor rows = features.detach().nan_to_num(0, 0, 0).to(at::kCPU, at::kDouble);
  const Tensor centred = rows - rows.mean(0);
  const Tensor directions =
      std::get<1>(at::linalg_eigh(centred.t().mm(centred))).flip(1).slice(1, 0, 3);
  return at::constant_pad_nd(centred.mm(directions), {0, 3 - directions.size(1)}).to(at::kFloat);
}

Picture feature_picture(const Tensor& xyz, const Tensor& features) {
  const Tensor components = principal_components(features);
  const Tensor standardised = components / components.std(0, /*unbiased=*/false).clamp_min(1e-12);
  return {{{.name = "features", .xyz = xyz, .colours = (0.5 + standardised / 4).clamp(0, 1)}},
          "Features, by their principal components"};
}

Picture label_picture(std::string title, const Tensor& xyz, const Tensor& labels,
                      const std::vector<std::string>& names) {
  Picture picture{.title = std::move(title)};
  for (int64_t row = -1; row < std::ssize(names); ++row) {
    const Tensor points = xyz.index({labels == row});
    if (points.size(0) > 0) picture.layers.push_back({row < 0 ? "unlabelled" : names[row], points});
  }
  return picture;
}

std::vector<Picture> labelling_pictures(const Tensor& xyz, const Tensor& truth,
                                        const Tensor& predicted, const Tensor& features,
                                        const std::vector<std::string>& names) {
  const auto drawn = [](const Tensor& values) { return values.slice(0, 0, kMaxPointsDrawn); };
  return {label_picture("Truth", drawn(xyz), drawn(truth), names),
          label_picture("Prediction", drawn(xyz), drawn(predicted), names),
          feature_picture(drawn(xyz), drawn(features))};
}

std::vector<Picture> in_rows(int64_t samples,
                             const std::function<std::vector<Picture>(int64_t)>& of_sample) {
  std::vector<Picture> all;
  for (int64_t i = 0; i < samples; ++i) {
    for (Picture& picture : of_sample(i))
      all.emplace_back(std::move(picture)).row = fmt::format("Sample {}", i + 1);
  }
  return all;
}

std::vector<Picture> input_mask_prediction(const Tensor& input,
                                           const std::vector<Picture>& of_sample) {
  std::vector<Picture> row{{{{"input", input}}, "Input"}, of_sample.at(0), of_sample.at(1)};
  for (Picture& picture : row) picture.row = "What the model sees, and what it predicts";
  return row;
}

std::vector<std::string> layer_names(std::string_view kind, const std::vector<int64_t>& codes) {
  std::vector<std::string> names;
  names.reserve(codes.size());
  for (const int64_t code : codes) names.push_back(fmt::format("{} {}", kind, code));
  return names;
}

}  // namespace pointveil
