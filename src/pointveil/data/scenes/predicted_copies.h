#pragma once

#include "pointveil/data/scenes/scan.h"

namespace pointveil::data {

/// Takes outputs of `predict` that lie beside their inputs out of `scans` and their `sources`, so
/// that no point counts twice. Of an input and its outputs, the one with the most corrections
/// stays, or else the input. It tells what the ground truth is in each output that stays.
void drop_predicted_copies(std::vector<Scan>& scans, std::vector<ScanSource>& sources,
                           Monitor& monitor);

}  // namespace pointveil::data
