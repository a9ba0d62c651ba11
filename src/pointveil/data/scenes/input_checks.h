#pragma once

#include <optional>
#include <string>

#include "pointveil/data/scenes/scan_stats.h"

// Checks that a scan has the up axis and the unit that a model was trained on. `trained` describes
// the training scans; its unknown statistics are 0.

namespace pointveil::data {

/// With fewer points, a scan's statistics are too noisy to justify refusing it.
inline constexpr int64_t kMinPointsToCheck = 2500;

/// Returns the true up axis, 0 (x) or 1 (y), of a scan that clearly lies on its side.
std::optional<size_t> sideways_up_axis(const ScanStats& scan, const ScanStats& trained = {});

/// Returns a unit, as `--unit` spells it, that fits the scan far better than the one that it was
/// read in, which is `metres` long. Spacing alone cannot distinguish feet from an eleventh of the
/// density, so height and roughness count too.
std::optional<std::string> likelier_unit(const ScanStats& scan, const ScanStats& trained,
                                         double metres);

}  // namespace pointveil::data
