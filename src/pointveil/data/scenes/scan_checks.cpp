#include "pointveil/data/scenes/scan_checks.h"

#include "pointveil/data/data_stats.h"
#include "pointveil/data/scenes/airborne.h"

namespace pointveil::data {
namespace {

/// Terrain faces up and is wider than it is high. Facing alone is no proof, as scan lines through a
/// canopy look like upright surfaces. The minimum size excludes a room's wall.
bool is_sideways_terrain(const ScanStats& scan, size_t up) {
  constexpr double kTallerThanRoom = 8;
  constexpr double kTallerThanForest = 100;
  const Vec3& facing = scan.facing;
  const Vec3& extent = scan.extent;
  const double width = std::min(extent[2], extent[1 - up]);
  const bool faces_sideways = extent[up] < 0.9 * width && facing[up] > 0.03 &&
                              facing[up] > 8 * facing[2] && facing[up] > 4 * facing[1 - up];
  const bool is_sheet = 3 * extent[up] < width;
  if (extent[2] > kTallerThanForest && is_sheet && facing[up] >= facing[2]) return true;
  return width > kTallerThanRoom && (faces_sideways || (is_sheet && facing[up] > 2 * facing[2]));
}

/// Whether it is taller than any training scan, but would resemble them with `up` as its vertical.
bool fits_better_sideways(const ScanStats& scan, const ScanStats& trained, size_t up) {
  return scan.extent[2] > 1.25 * trained.extent[2] && scan.extent[up] < 1.1 * trained.extent[2] &&
         scan.facing[up] > 1.5 * scan.facing[2] && scan.facing[up] > scan.facing[1 - up] &&
         scan.facing[up] > std::max(0.1, 0.6 * trained.facing[2]);
}

/// The negative log-likelihood of a ratio of lengths, under a Cauchy distribution of its logarithm.
/// The heavy tails keep one odd statistic, such as the height of a bare field, from dominating.
double cauchy_nll(double ratio, double spread) {
  return std::log1p(std::pow(std::log(ratio) / spread, 2));
}

/// The name of the unit that the scan was read in.
std::string unit_in_use(const Scan& scan, const ReadOptions& reading) {
  if (scan.summary.facts.crs) {
    const double metres = scan.summary.scales[0];
    return metres == 1 ? "m" : metres == 0.3048 ? "ft" : metres > 0.3 ? "us-ft" : "UNIT";
  }
  return reading.trained_unit.empty() ? "m" : reading.trained_unit;
}

void refuse_wrong_unit(const Scan& scan, const ScanStats& stats, const ScanStats& trained,
                       const ReadOptions& reading) {
  if (scan.summary.facts.crs) return;
  const auto unit = likelier_unit(stats, trained, scan.summary.scales[0]);
  if (!unit) return;
  throw Error(
      "{0} has no CRS, and its unit seems to be {1}: read in {2}, its points are {3:.3g} m apart, "
      "and those of the training data {4:.2g} m. Give --unit {1}, or --unit {2} to insist",
      scan.path.string(), *unit, unit_in_use(scan, reading), stats.spacing, trained.spacing);
}

std::string density_text(const Scan& scan, const ScanStats& stats, const ScanStats& trained) {
  const double density = std::pow(trained.spacing / stats.spacing, 2);
  return fmt::format(
      "{} has {} the density of the training data: its points are {:.3g} m apart, and theirs "
      "{:.2g} m",
      scan.path.string(),
      density < 1 ? fmt::format("1/{:.0f} of", 1 / density) : fmt::format("{:.0f} times", density),
      stats.spacing, trained.spacing);
}

void refuse_too_sparse(const Scan& scan, const ScanStats& stats, const ScanStats& trained,
                       double min_density, const ReadOptions& reading) {
  // A model still works at a little under half the lowest density that it was trained on.
  const double farthest = std::max(4., 1.5 / std::sqrt(min_density));
  if (stats.spacing <= farthest * trained.spacing) return;
  throw Error(
      "{0}. That is too sparse for this model: {2}train one on data of that density, or give "
      "--unit {1} to insist",
      density_text(scan, stats, trained), unit_in_use(scan, reading),
      scan.summary.facts.crs ? ""
                             : "if the file is in another unit, name it with --unit. If not, ");
}

std::string airborne_density_text(const Scan& scan, const ScanStats& stats) {
  return fmt::format("{} has about {:g} points a square metre, and the model is made for {} to {}",
                     scan.path.string(), two_digits(stats.density), kMinAirborneDensity,
                     kMaxAirborneDensity);
}

/// A model for airborne surveys knows a wide range of densities, so the training data's typical
/// spacing says little about a scan within that range.
void refuse_unless_airborne(const Scan& scan, const ScanStats& stats, const ScanStats& trained,
                            const ReadOptions& reading) {
  constexpr int64_t kMinPointsOfObject = 500;
  constexpr double kTallerThanTrees = 70;
  if (const auto cause = why_not_airborne(stats);
      cause && scan.summary.usable >= kMinPointsOfObject) {
    throw Error(
        "{} does not seem to be an airborne survey, which this model is for: {}. Train a "
        "model on such data, or give --insist to use this one",
        scan.path.string(), *cause);
  }
  if (!reading.unit.empty() || scan.summary.usable < kMinPointsToCheck) return;
  if (stats.density < 0.6 * kMinAirborneDensity || stats.height > kTallerThanTrees)
    refuse_wrong_unit(scan, stats, trained, reading);
  if (stats.density >= kMinAirborneDensity / 5 || stats.spacing <= 2 * trained.spacing) return;
  throw Error(
      "{}. {}ive --insist to use this model all the same", airborne_density_text(scan, stats),
      scan.summary.facts.crs ? "G" : "If it is in another unit, name that with --unit. If not, g");
}

/// An adapted model also knows the density of its own training data, whatever that is.
std::vector<std::string> airborne_warnings(const Scan& scan, const ScanStats& stats,
                                           const ScanStats& trained, const ReadOptions& reading) {
  std::vector<std::string> warnings;
  if ((stats.density < 0.6 * kMinAirborneDensity && stats.spacing > 1.3 * trained.spacing) ||
      (stats.density > 2 * kMaxAirborneDensity && 2 * stats.spacing < trained.spacing))
    warnings.push_back(airborne_density_text(scan, stats) + ".");
  // A dense scan in feet is much like a sparse one in metres.
  if (!scan.summary.facts.crs && reading.unit.empty() &&
      likelier_unit(stats, trained, scan.summary.scales[0]) == "ft") {
    warnings.push_back(fmt::format("{} has no CRS, and may be in feet. If it is, give --unit ft.",
                                   scan.path.string()));
  }
  return warnings;
}

std::vector<std::string> lacking_fields(const transforms::SceneInput& input,
                                        const ScanSummary& summary) {
  std::vector<std::string> lacking;
  for (const transforms::Channel& channel : input.channels()) {
    if (channel.enabled && !summary.has(channel)) lacking.push_back(channel.name);
  }
  return lacking;
}

}  // namespace

std::optional<size_t> sideways_up_axis(const ScanStats& scan, const ScanStats& trained) {
  for (const size_t up : {1, 0}) {
    if (is_sideways_terrain(scan, up) || fits_better_sideways(scan, trained, up)) return up;
  }
  return std::nullopt;
}

std::optional<std::string> likelier_unit(const ScanStats& scan, const ScanStats& trained,
                                         double metres) {
  constexpr double kMinGain = 2;  // more than the spacing alone gains for feet
  constexpr double kMinSpacingGain = 1;
  constexpr double kSpread = 0.5;
  constexpr double kHeightSpread = 1;  // heights vary most from place to place
  if (std::min(scan.spacing, trained.spacing) <= 0) return std::nullopt;
  // How much better a statistic fits once the scan is scaled.
  const auto gain = [&](double ScanStats::* length, double spread, double scale) {
    // Synthetic surfaces may have no height or roughness at all.
    if (scan.*length < 1e-3 * scan.spacing || trained.*length < 1e-3 * trained.spacing) return 0.;
    const double ratio = scan.*length / trained.*length;
    return cauchy_nll(ratio, spread) - cauchy_nll(ratio * scale, spread);
  };

  double best_gain = kMinGain;
  std::optional<std::string> best;
  for (const auto& [unit, length] :
       {std::pair("m", 1.), {"ft", 0.3048}, {"cm", 0.01}, {"mm", 0.001}}) {
    const double scale = length / metres;
    const double spacing_gain = gain(&ScanStats::spacing, kSpread, scale);
    const double total = spacing_gain + gain(&ScanStats::roughness, kSpread, scale) +
                         gain(&ScanStats::height, kHeightSpread, scale);
    if (spacing_gain < kMinSpacingGain || total <= best_gain) continue;
    best_gain = total;
    best = unit;
  }
  return best;
}

void refuse_sideways(const Scan& scan, const ScanStats& stats, const ScanStats& trained,
                     const ReadOptions& reading) {
  if (!reading.up.empty() || scan.summary.usable < kMinPointsToCheck) return;
  constexpr double kMinLevelShare = 0.1;
  if (!reading.trained_up.empty() && trained.facing[2] < kMinLevelShare) return;  // facades, say
  const std::optional<size_t> up = sideways_up_axis(stats, trained);
  if (!up) return;
  throw Error(
      "{0} seems to lie on its side, as its ground faces along {1} and not {2}. Give --up {1}, or "
      "--up {2} to insist",
      scan.path.string(), scan.summary.up.name_in_file(*up), scan.summary.up.name_in_file(2));
}

void refuse_mixed_units(const std::vector<Scan>& scans, const std::vector<ScanStats>& stats,
                        const ReadOptions& reading) {
  constexpr double kAlike = 1.5;
  if (!reading.unit.empty()) return;
  // The finest spacings are those in metres, as no usual unit is longer.
  auto finest = filtered(stats, [](const ScanStats& one) { return one.spacing != 0; });
  if (finest.empty()) return;
  const double least = std::ranges::min(finest, {}, &ScanStats::spacing).spacing;
  std::erase_if(finest, [&](const ScanStats& one) { return one.spacing > kAlike * least; });
  const ScanStats typical = ScanStats::typical(finest);

  std::string first;
  for (size_t i = 0; i < scans.size(); ++i) {
    const ScanSummary& summary = scans[i].summary;
    if (summary.scales != Vec3{1, 1, 1}) return;  // one --unit could not then confirm all scans
    if (stats[i].spacing <= kAlike * least) continue;
    const auto unit = likelier_unit(stats[i], typical, 1);
    if (!unit || summary.facts.crs || summary.usable < kMinPointsToCheck) return;
    if (!first.empty()) continue;
    first = fmt::format("{} has no CRS, and its unit seems to be {}: its points are {:.3g} apart",
                        scans[i].path.string(), *unit, stats[i].spacing);
  }
  if (first.empty()) return;
  throw Error(
      "{}, and those of other scans {:.2g} m. Convert it to metres or give it a CRS, or give "
      "--unit m to insist",
      first, typical.spacing);
}

std::vector<std::string> check_field_scales(const std::string& subject,
                                            const std::map<std::string, Moments>& measured,
                                            const transforms::SceneInput& input) {
  std::vector<std::string> warnings;
  const std::vector<std::string> fields = input.field_names();
  for (size_t i = 0; i < input.field_means.size(); ++i) {
    const auto entry = measured.find(transforms::field_channel_name(fields[i]));
    if (entry == measured.end()) continue;
    const auto& [name, moments] = *entry;
    const double mean = input.field_means[i];
    const double deviation = input.field_deviations[i];
    const bool is_flat =
        moments.count >= kMinPointsToCheck && 100 * moments.deviation() < deviation;
    if (!is_flat && std::abs(moments.mean - mean) <= 5 * deviation) continue;
    warnings.push_back(fmt::format(
        "{}: {} has the mean {:.3g} and the standard deviation {:.3g}, and the model expects "
        "{:.3g} and {:.3g}. Is it in another unit, or not filled in?",
        subject, name, moments.mean, moments.deviation(), mean, deviation));
  }
  return warnings;
}

std::vector<std::string> check_scan(const Scan& scan, const ScanStats& trained,
                                    const transforms::SceneInput& input, const ReadOptions& reading,
                                    bool is_training_scan) {
  const ScanStats stats = scan.stats();
  const bool can_compare = std::min(stats.spacing, trained.spacing) > 0;
  if (!is_training_scan && !reading.insist) {
    refuse_sideways(scan, stats, trained, reading);
    if (can_compare && input.airborne) {
      refuse_unless_airborne(scan, stats, trained, reading);
    } else if (can_compare && reading.unit.empty() && scan.summary.usable >= kMinPointsToCheck) {
      refuse_wrong_unit(scan, stats, trained, reading);
      refuse_too_sparse(scan, stats, trained, input.min_density, reading);
    }
  }

  std::vector<std::string> warnings =
      check_field_scales(scan.path.string(), scan.summary.extra_channels, input);
  if (const auto lacking = lacking_fields(input, scan.summary);
      !lacking.empty() && scan.summary.usable > 0) {
    warnings.push_back(fmt::format("{} has no {}, which the training data had.", scan.path.string(),
                                   fmt::join(lacking, " or ")));
  }
  if (input.airborne) {
    constexpr double kMinWidthOfContext = 15;
    if (const double width = std::max(stats.extent[0], stats.extent[1]);
        width > 0 && width < kMinWidthOfContext) {
      warnings.push_back(
          fmt::format("{} is only {:.2g} m wide. Unless the tiles around it are given too, the "
                      "model may not find its ground.",
                      scan.path.string(), width));
    }
    if (can_compare && scan.summary.usable >= kMinPointsToCheck)
      append(warnings, airborne_warnings(scan, stats, trained, reading));
  } else if (can_compare &&
             (stats.spacing > 2 * trained.spacing || 3 * stats.spacing < trained.spacing)) {
    const auto unit = likelier_unit(stats, trained, scan.summary.scales[0]);
    warnings.push_back(density_text(scan, stats, trained) + "." +
                       (unit ? fmt::format(" If its unit is {0}, give --unit {0}.", *unit) : ""));
  }
  return warnings;
}

}  // namespace pointveil::data
