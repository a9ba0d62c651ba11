#pragma once

#include <optional>
#include <string>

#include "pointveil/data/scenes/scan_stats.h"

namespace pointveil::data {

// The densities, in points a square metre, that a model with `input.airborne` is made for.
inline constexpr double kMinAirborneDensity = 2;
inline constexpr double kMaxAirborneDensity = 70;

/// Returns why a scan is plainly not an airborne survey, as a clause about "it", or nothing.
std::optional<std::string> why_not_airborne(const ScanStats& scan);

}  // namespace pointveil::data
