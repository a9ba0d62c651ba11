#pragma once

#include "pointveil/data/data_stats.h"
#include "pointveil/data/scenes/scan.h"

namespace pointveil::data {

/// The indices of up to 64 scans whose statistics stand for all. The choice depends on their points
/// alone, so `info` and a training measure the same ones.
std::vector<size_t> indices_to_measure(const std::vector<Scan>& scans);
std::vector<Scan> scans_to_measure(const std::vector<Scan>& scans);

/// Fills in the scan statistics of `stats`. Those to measure must have their points. With `check`,
/// it refuses a scan that lies on its side or is in another unit than the rest.
void measure_scans(const std::vector<Scan>& scans, const ReadOptions& reading, bool check,
                   DataStats& stats, Monitor& monitor);

}  // namespace pointveil::data
