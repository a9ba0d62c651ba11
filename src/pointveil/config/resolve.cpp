#include "pointveil/config/resolve.h"

namespace pointveil {
namespace {

using Notes = std::vector<std::string>;

/// Keeps the pre-trained voxel size or, for data of another density, scales it with the spacing.
double voxel_after(const PretrainedRecord& pretrained, double voxel, double spacing, Notes& notes) {
  constexpr double kSameSpacing = 1.25;
  const double ratio = pretrained.spacing > 0 && spacing > 0 ? spacing / pretrained.spacing : 1;
  const bool differs = std::max(ratio, 1 / ratio) > kSameSpacing;
  const std::string known = fmt::format("The encoder knows points {} m apart in voxels of {} m.",
                                        pretrained.spacing, pretrained.voxel);
  if (voxel != 0) {
    if (differs || voxel != pretrained.voxel)
      notes.push_back(
          fmt::format("{} The voxels are {} m here, as input.voxel says.", known, voxel));
    return voxel;
  }
  if (!differs) return pretrained.voxel;
  notes.push_back(known + " The voxels are scaled to this data, so that they hold as many points.");
  return data::two_digits(pretrained.voxel * ratio);
}

/// A field that no training point has is switched off, as its weights would stay untrained.
void resolve_scan_input(const data::DataStats& stats,
                        const std::optional<PretrainedRecord>& pretrained, Json& input,
                        Notes& notes) {
  // A voxel then holds one or two points of a surface: 0.3 m at 25 points a square metre.
  constexpr double kVoxelsPerSpacing = 0.8;
  const double spacing = stats.scans.spacing;
  double voxel = input["voxel"];
  if (pretrained) voxel = voxel_after(*pretrained, voxel, spacing, notes);
  if (voxel == 0 && spacing == 0)
    throw Error("there are too few points to measure their spacing: set input.voxel");
  if (voxel == 0) voxel = data::two_digits(kVoxelsPerSpacing * spacing);
  if (input["voxel"] != voxel) input["voxel"] = voxel;

  std::vector<std::string> used{"geometry"};
  for (const auto& [field, is_usable] :
       {std::pair("colour", stats.has_colour),
        {"intensity", stats.has_intensity && input["features"] != "paper"},
        {"returns", stats.has_returns && input["features"] == "local"}}) {
    const bool is_used = is_usable && input[field] == true;
    input[field] = is_used;
    if (is_used) used.emplace_back(field);
    if (!pretrained || pretrained->fields.at(field) == is_used) continue;
    notes.push_back(
        is_used ? fmt::format("The encoder has never seen {}, so its weights for that start at 0.",
                              field)
                : fmt::format("The encoder knows {}, which is not used here: it goes on without.",
                              field));
  }
  notes.push_back(fmt::format("Points are {} m apart. Using voxels of {} m, and {}.", spacing,
                              voxel, fmt::join(used, ", ")));
}

}  // namespace

ResolvedRecipe resolve(const Recipe& recipe, const data::DataStats& stats,
                       const std::optional<PretrainedRecord>& pretrained) {
  Json settings = recipe.settings();
  Notes notes;
  if (!pretrained) settings["train"]["pretrained_rate"] = 1;
  if (recipe.task().needs_labels()) settings["task"]["classes"] = stats.labels.classes;
  if (recipe.task().fit_to_data) recipe.task().fit_to_data(stats, settings, notes);
  if (recipe.input().takes_scans()) {
    resolve_scan_input(stats, pretrained, settings["input"], notes);
  } else if (recipe.input().shapes().orientation == "auto") {
    settings["input"]["orientation"] = stats.orientation;
    if (stats.orientation == "any") {
      notes.emplace_back(
          "Shapes may lie any way up. If they all stand upright, or are aligned, --orientation "
          "says so "
          "and helps.");
    }
  }
  return {Recipe(settings), notes};
}

}  // namespace pointveil
