#pragma once

#include "pointveil/data/scenes/scan.h"
#include "pointveil/transforms/scene.h"

// Checks of a scan's up axis, unit and density. Their errors name the scan. `trained` describes the
// training scans, and is all zero where those are not known.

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

/// Refuses a scan that plainly lies on its side, unless `reading` says which axis is up.
void refuse_sideways(const Scan& scan, const ScanStats& stats, const ScanStats& trained,
                     const ReadOptions& reading);

/// Refuses training `scans` that are all alike, except for some without a CRS that another unit
/// would explain. `stats` has an element for each scan.
void refuse_mixed_units(const std::vector<Scan>& scans, const std::vector<ScanStats>& stats,
                        const ReadOptions& reading);

/// Refuses a scan, which has its points, if a model with this `input` cannot handle it. It returns
/// warnings about lesser differences. A training scan is never refused.
std::vector<std::string> check_scan(const Scan& scan, const ScanStats& trained,
                                    const transforms::SceneInput& input, const ReadOptions& reading,
                                    bool is_training_scan);

/// Returns a warning, which begins with `subject`, for each named field of `input` whose `measured`
/// moments are far from those that it is standardised by.
std::vector<std::string> check_field_scales(const std::string& subject,
                                            const std::map<std::string, Moments>& measured,
                                            const transforms::SceneInput& input);

}  // namespace pointveil::data
