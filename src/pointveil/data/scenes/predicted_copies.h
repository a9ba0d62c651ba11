#pragma once

#include "pointveil/data/scenes/scan.h"

namespace pointveil::data {

/// Removes duplicates that `predict` made from `scans` and `sources`, so that no point counts
/// twice. Of an input and its outputs it keeps the one with the most corrected labels, then the
/// most labels, then the input. A note says which labels of a kept output are ground truth.
void drop_predicted_copies(std::vector<Scan>& scans, std::vector<ScanSource>& sources,
                           Monitor& monitor);

}  // namespace pointveil::data
