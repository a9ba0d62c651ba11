#include "pointveil/report/report.h"

#include <map>

namespace pointveil {

/// The files of page/, embedded by the build.
const std::map<std::string, std::string>& page_files();

namespace report {
namespace {

/// JSON in which no text can end the <script> element around it.
std::string for_script(const Json& value) {
  std::string text;
  for (const char letter : to_text(value)) {
    text += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
  }
  return text;
}

/// Replaces each {{name}} of `frame`. What it puts in is not searched again.
std::string filled(std::string_view frame, const std::map<std::string, std::string>& parts) {
  std::string text;
  for (size_t open = frame.find("{{"); open != std::string_view::npos; open = frame.find("{{")) {
    const size_t close = frame.find("}}", open);
    text += frame.substr(0, open);
    text += parts.at(std::string(frame.substr(open + 2, close - open - 2)));
    frame.remove_prefix(close + 2);
  }
  return text += frame;
}

}  // namespace

std::string Page::html() const {
  std::map<std::string, std::string> parts = page_files();
  parts["data"] = for_script({{"title", title},
                              {"facts", facts},
                              {"curves", curves},
                              {"scores", scores},
                              {"pictures", pictures},
                              {"settings", settings},
                              {"comparison", comparison}});
  return filled(parts.at("report.html"), parts);
}

Json pictures_json(std::span<const Picture> pictures) {
  constexpr double kSteps = 1000;  // from the centre to the farthest point
  Json all = Json::array();
  for (const Picture& picture : pictures) {
    std::vector<Tensor> clouds;
    for (const Picture::Layer& layer : picture.layers)
      clouds.push_back(layer.xyz.nan_to_num(0, 0, 0));
    const Tensor whole = at::cat(clouds).to(at::kDouble);
    const Tensor centre = (whole.amin(0) + whole.amax(0)) / 2;
    const Tensor radius = (whole - centre).norm(2, 1).max().clamp_min(1e-30);
    Json layers = Json::array();
    for (size_t i = 0; i < clouds.size(); ++i) {
      const Tensor steps =
          ((clouds[i] - centre) * kSteps / radius).round().to(at::kInt).contiguous();
      layers.push_back({{"name", picture.layers[i].name}, {"xyz", elements<int32_t>(steps)}});
    }
    all.push_back(layers);
  }
  return all;
}

}  // namespace report
}  // namespace pointveil
