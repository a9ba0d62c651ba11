#pragma once

#include <optional>
#include <string>

#include "pointveil/data/scenes/scan_stats.h"

// Whether a scan can be what a model was trained for. `trained` describes the training scans, and
// what is not known of them is 0.

namespace pointveil::data {

/// Below so many points, a scan's statistics are too uncertain to refuse it on.
inline constexpr int64_t kMinPointsToJudge = 2500;

/// The axis, 0 or 1, that points up in a scan that plainly lies on its side.
std::optional<size_t> sideways_up_axis(const ScanStats& scan, const ScanStats& trained = {});

/// The unit, as `--unit` spells it, that explains a scan far better than the one of `metres` that
/// it was read in. Spacing alone cannot tell feet from an eleventh of the density, so heights and
/// roughness have a say.
std::optional<std::string> likelier_unit(const ScanStats& scan, const ScanStats& trained,
                                         double metres);

}  // namespace pointveil::data
