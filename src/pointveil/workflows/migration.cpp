#include "pointveil/workflows/migration.h"

namespace pointveil {

bool turns_glb(const Config& config) {
  // A model of scenes needs z up whatever it was trained on, as it measures heights along z.
  return config.format > 1 || config.method().takes_scenes();
}

double usual_roughness(double spacing) { return 0.03 * spacing; }

void continue_as(const Config& stored, const std::vector<std::string>& changes, Config& wanted) {
  if (stored.format > 1) return;
  wanted.format = stored.format;
  Json& input = wanted.settings["input"];
  for (const std::string key : {"slope", "low_noise", "min_density"}) {
    const auto sets_it = [&](const std::string& change) {
      return change.starts_with("input." + key + "=");
    };
    if (input.contains(key) && std::ranges::none_of(changes, sets_it))
      input[key] = stored.settings["input"].value(key, input[key]);
  }
}

}  // namespace pointveil
