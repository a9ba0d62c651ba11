#pragma once

#include "pointveil/data/scan.h"
#include "pointveil/workflows/config.h"

// The settings of a model's input that follow its training scans.

namespace pointveil {

inline constexpr size_t kMostScansMeasured = 64;

/// The median over the first scans, whose points must be kept. In metres; 0 if none has enough
/// points to tell.
double spacing_of(const std::vector<data::Scan>& scans, Monitor& monitor);

/// Settles the voxel, and the fields: one that no training point has is switched off, or it would
/// meet untrained weights later.
void settle_input(const std::vector<data::Scan>& scans, double spacing, Config& config,
                  Monitor& monitor);

}  // namespace pointveil
