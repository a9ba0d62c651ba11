#include "pointveil/config/resolve.h"

#include "pointveil/config/kept_classes.h"
#include "pointveil/data/scenes/airborne.h"
#include "pointveil/data/scenes/scan_checks.h"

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

[[noreturn]] void refuse_absent_field(const std::string& field, const data::DataStats& stats) {
  const std::vector<std::string> choices(stats.field_names.begin(), stats.field_names.end());
  throw UsageError(
      "input.fields has '{}', but no training scan has numbers in such a field{}. To train without "
      "named fields, give --set input.fields=none",
      field,
      choices.empty() || stats.field_names.contains(lower_case(field))
          ? ""
          : " (" + suggest(field, choices) + ")");
}

/// Checks that the training scans have the extra channels, and standardises the named fields.
void resolve_extra_channels(const transforms::SceneInput& asked, const data::DataStats& stats,
                            Json& input, Notes& notes) {
  if (asked.normals == "read" && !stats.channels.contains("normals")) {
    throw UsageError(
        "input.normals is read, but no training scan has normals (the fields nx, ny and nz). Give "
        "--set input.normals=estimated to compute them");
  }
  for (const std::string& field : asked.field_names()) {
    const auto entry = stats.channels.find(transforms::field_channel_name(field));
    if (entry == stats.channels.end()) refuse_absent_field(field, stats);
    const data::Moments& moments = entry->second;
    if (!asked.field_means.empty()) continue;
    if (moments.deviation() == 0) {
      throw UsageError(
          "input.fields has '{}', which has one value ({}) in all training scans, so nothing can "
          "be learnt from it: remove it",
          field, moments.mean);
    }
    input["field_means"].push_back(moments.mean);
    input["field_deviations"].push_back(moments.deviation());
  }
  std::ranges::move(data::check_field_scales("The training data", stats.channels, asked),
                    std::back_inserter(notes));
}

void note_changed_channels(const PretrainedRecord& pretrained, const std::vector<std::string>& used,
                           Notes& notes) {
  std::vector<std::string> seen = pretrained.extra_channels;
  for (const auto& [name, was_seen] : pretrained.fields) {
    if (was_seen) seen.push_back(name);
  }
  for (const std::string& name : used) {
    if (std::erase(seen, name) > 0) continue;
    notes.push_back(
        fmt::format("The encoder has never seen {}, so its weights for that start at 0.", name));
  }
  for (const std::string& name : seen) {
    notes.push_back(fmt::format(
        "The encoder knows {}, which is not used here: its weights for that are unused.", name));
  }
}

/// Rooms have no terrain. Without the augmentation for raw surveys, training needs fewer steps.
void resolve_rooms(const transforms::SceneInput& asked, const data::ScanStats& scans,
                   Json& settings, Notes& notes) {
  constexpr int64_t kLeastStepsOfRooms = 1600;
  if (std::max(scans.extent[0], scans.extent[1]) >= asked.room_size) return;
  settings["input"].update({{"slope", 0}, {"low_noise", 0}, {"min_density", 1}});
  Json& least_steps = settings["train"]["least_steps"];
  least_steps = std::min(least_steps.get<int64_t>(), kLeastStepsOfRooms);
  notes.push_back(fmt::format(
      "The scans are under {} m wide (input.room_size), so they are taken for rooms. They are not "
      "augmented with slopes, low noise or lower densities, and train.least_steps is at most {}.",
      asked.room_size, kLeastStepsOfRooms));
}

/// A standard channel that no training point has is switched off, as its weights would stay
/// untrained.
void resolve_scan_input(const transforms::SceneInput& asked, const data::DataStats& stats,
                        const std::optional<PretrainedRecord>& pretrained, Json& input,
                        Notes& notes) {
  // A voxel then holds one or two points of a surface: 0.3 m at 25 points a square metre.
  constexpr double kVoxelsPerSpacing = 0.8;
  const double spacing = stats.scans.spacing;
  double voxel = input["voxel"];
  if (const auto cause = data::why_not_airborne(stats.scans); cause && asked.airborne) {
    input["airborne"] = false;
    notes.push_back(
        fmt::format("The data is not an airborne survey (input.airborne): {}.", *cause));
  }
  // A model of airborne surveys knows all their densities at one voxel size.
  const bool is_airborne = input.value("airborne", false);
  if (pretrained)
    voxel = voxel_after(*pretrained, voxel, is_airborne ? pretrained->spacing : spacing, notes);
  if (voxel == 0 && spacing == 0)
    throw Error("there are too few points to measure their spacing: set input.voxel");
  if (voxel == 0) voxel = data::two_digits(kVoxelsPerSpacing * spacing);
  if (input["voxel"] != voxel) input["voxel"] = voxel;

  resolve_extra_channels(asked, stats, input, notes);
  std::vector<std::string> used;
  for (const transforms::Channel& channel : asked.channels()) {
    const bool has_features = channel.name == "intensity"
                                  ? asked.features != "paper"
                                  : channel.name != "returns" || asked.features == "local";
    if (channel.is_extra() ||
        (channel.enabled && has_features && stats.channels.contains(channel.name))) {
      used.push_back(channel.name);
    } else {
      input[channel.name] = false;
    }
  }
  if (pretrained) note_changed_channels(*pretrained, used, notes);
  used.insert(used.begin(), "geometry");
  notes.push_back(fmt::format("Points are {} m apart. Using voxels of {} m, and {}.", spacing,
                              voxel, fmt::join(used, ", ")));
}

/// A gentle adaptation cannot teach a new class, or data at another scale. It leaves out the
/// auxiliary loss, which would move a model that fits its labels.
void resolve_adaptation(const data::DataStats& stats,
                        const std::optional<PretrainedRecord>& pretrained, Json& settings) {
  constexpr double kSameScale = 2;
  Json& steps = settings["train"]["adaptation_steps"];
  if (steps == 0) return;
  const bool has_head = pretrained && pretrained->head && settings["task"]["name"] == "segment";
  const auto is_known = [&](int64_t code) {
    return KnownClasses{*pretrained->head}.match(stats.labels, code).has_value();
  };
  const double scale = has_head ? settings["input"]["voxel"].get<double>() / pretrained->voxel : 0;
  const auto labelled = stats.labels.classes |
                        std::views::take(std::ssize(stats.labels.classes) - stats.kept_classes);
  if (!has_head || !std::ranges::all_of(labelled, is_known) ||
      std::max(scale, 1 / scale) > kSameScale) {
    steps = 0;
    return;
  }
  settings["task"]["heights"] = 0;
  // Such a model knows low noise as a class, and no density far below that of a sparse survey.
  if (settings["input"]["airborne"] == true)
    settings["input"].update({{"low_noise", 0}, {"min_density", 1}});
}

}  // namespace

ResolvedRecipe resolve(const Recipe& recipe, const data::DataStats& stats,
                       const std::optional<PretrainedRecord>& pretrained) {
  Json settings = recipe.settings();
  Notes notes;
  if (!pretrained) settings["train"]["pretrained_rate"] = 1;
  if (!pretrained || !pretrained->head) {
    settings["train"]["adaptation_rate"] = 1;
    if (settings["task"].contains("merged_vegetation"))
      settings["task"]["merged_vegetation"] = Json::array();
  }
  if (recipe.task().needs_labels()) settings["task"]["classes"] = stats.labels.classes;
  if (settings["task"].contains("kept_classes"))
    settings["task"]["kept_classes"] = stats.kept_classes;
  if (recipe.task().fit_to_data) recipe.task().fit_to_data(stats, settings, notes);
  if (recipe.input().takes_scans()) {
    resolve_rooms(recipe.input().scenes(), stats.scans, settings, notes);
    resolve_scan_input(recipe.input().scenes(), stats, pretrained, settings["input"], notes);
  } else if (recipe.input().shapes().orientation == "auto") {
    settings["input"]["orientation"] = stats.orientation;
    if (stats.orientation == "any") {
      notes.emplace_back(
          "Shapes are taken to have any rotation. If they are all upright or aligned, give "
          "--orientation for better accuracy.");
    }
  }
  resolve_adaptation(stats, pretrained, settings);
  return {Recipe(settings), notes};
}

}  // namespace pointveil
