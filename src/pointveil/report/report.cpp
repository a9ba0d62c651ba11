#include "pointveil/report/report.h"

#include <map>

namespace pointveil {

/// The files of page/, embedded by the build.
const std::map<std::string, std::string>& page_files();

namespace report {
namespace {

/// JSON in which no text can end the <script> element around it.
std::string script_safe_json(const Json& value) {
  std::string text;
  for (const char letter : to_text(value)) {
    text += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
  }
  return text;
}

/// Replaces each {{name}} in the template `pattern`. The inserted text is not searched again.
std::string fill_template(std::string_view pattern,
                          const std::map<std::string, std::string>& parts) {
  std::string text;
  for (size_t open = pattern.find("{{"); open != std::string_view::npos;
       open = pattern.find("{{")) {
    const size_t close = pattern.find("}}", open);
    text += pattern.substr(0, open);
    text += parts.at(std::string(pattern.substr(open + 2, close - open - 2)));
    pattern.remove_prefix(close + 2);
  }
  return text += pattern;
}

Json rounded(const Tensor& values) {
  const Tensor whole = values.round().to(at::kInt).contiguous();
  return elements<int32_t>(whole);
}

/// Adds one row of pictures, with a common centre and scale. Large layers are subsampled with a
/// stride.
void add_row(std::span<const Picture> row, Json& all) {
  constexpr double kSteps = 1000;  // from the centre to the farthest point
  const auto finite = [](const Tensor& values) {
    return values.nan_to_num(0, 0, 0).to(at::kCPU, at::kDouble);
  };
  std::vector<Tensor> clouds;
  for (const Picture& picture : row) {
    for (const Picture::Layer& layer : picture.layers) clouds.push_back(finite(layer.xyz));
  }
  const Tensor whole = at::cat(clouds);
  const Tensor centre = (whole.amin(0) + whole.amax(0)) / 2;
  const Tensor radius = (whole - centre).norm(2, 1).max().clamp_min(1e-30);
  for (const Picture& picture : row) {
    Json& layers = all.emplace_back();
    for (const auto& [name, xyz, colours, lines] : picture.layers) {
      const int64_t stride =
          lines ? 1 : std::max<int64_t>(1, (xyz.size(0) + kMaxPointsDrawn - 1) / kMaxPointsDrawn);
      const auto subsampled = [&](const Tensor& values) {
        return finite(values.slice(0, 0, values.size(0), stride));
      };
      layers.push_back({{"name", name},
                        {"title", picture.title},
                        {"row", picture.row},
                        {"lines", lines},
                        {"xyz", rounded((subsampled(xyz) - centre) * kSteps / radius)}});
      if (colours.defined()) layers.back()["rgb"] = rounded(255 * subsampled(colours));
    }
  }
}

}  // namespace

std::string Page::html() const {
  std::map<std::string, std::string> parts = page_files();
  parts["data"] = script_safe_json({{"title", title},
                                    {"facts", facts},
                                    {"curves", curves},
                                    {"scores", scores},
                                    {"pictures", pictures},
                                    {"settings", settings},
                                    {"comparison", comparison}});
  return fill_template(parts.at("report.html"), parts);
}

Json pictures_json(std::span<const Picture> pictures) {
  Json all = Json::array();
  for (auto first = pictures.begin(); first != pictures.end();) {
    const auto end = std::find_if(
        first, pictures.end(), [&](const Picture& picture) { return picture.row != first->row; });
    add_row({first, end}, all);
    first = end;
  }
  return all;
}

}  // namespace report
}  // namespace pointveil
