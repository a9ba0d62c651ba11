#pragma once

#include "pointveil/config/run_config.h"
#include "pointveil/data/scenes/scan.h"

// The settings of a model's input that follow its training scans.

namespace pointveil {

inline constexpr size_t kMaxScansMeasured = 64;

/// The places in `scans` of those that stand for all. Their points alone decide, so `info` and
/// a training measure the same ones.
std::vector<size_t> places_to_measure(const std::vector<data::Scan>& scans);
std::vector<data::Scan> scans_to_measure(const std::vector<data::Scan>& scans);

/// Records in `config` what is typical of the training `scans`, which have their points. A new run
/// on `plain` files, rather than a benchmark, refuses one that lies on its side or has another
/// unit.
void measure_scans(const std::vector<data::Scan>& scans, bool plain, Config& config,
                   Monitor& monitor);

/// Settles the voxel, and the fields: one that no training point has is switched off, or it would
/// meet untrained weights later.
void settle_input(const std::vector<data::Scan>& scans, Config& config, Monitor& monitor);

}  // namespace pointveil
