#pragma once

#include "pointveil/data/scenes/scan.h"
#include "pointveil/run/checkpoint.h"

// What is decided about a scan before a model works on it. Errors name the scan.

namespace pointveil {

/// Refuses a scan that plainly lies on its side, unless `reading` says which axis is up.
void refuse_sideways(const data::Scan& scan, const data::ScanStats& stats,
                     const data::ScanStats& trained, const data::ReadOptions& reading);

/// Refuses training `scans` that are all alike, but for some without a CRS that another unit
/// explains. `stats` has a row for each.
void refuse_mixed_units(const std::vector<data::Scan>& scans,
                        const std::vector<data::ScanStats>& stats,
                        const data::ReadOptions& reading);

/// Refuses a scan, with its points, whose up axis, unit or density `model` cannot handle. Returns
/// warnings of the lesser ways in which it differs from the training data.
std::vector<std::string> check_scan(const SavedModel& model, const transforms::SceneInput& input,
                                    const data::Scan& scan, const data::ReadOptions& reading);

}  // namespace pointveil
