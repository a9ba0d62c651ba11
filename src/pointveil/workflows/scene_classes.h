#pragma once

#include "pointveil/data/scenes/scan.h"

// Which codes of its scans a segmentation learns.

namespace pointveil {

/// Takes the classes from the scans unless `label_map` has them, names them, and names the files
/// that teach little. It refuses to choose where LAS has no class for a code that the scans use as
/// one.
void settle_classes(const std::vector<data::Scan>& scans, data::LabelMap& label_map,
                    Monitor& monitor);

/// Tells of the classes with the labelled points that each is `learnt` from, and of the points
/// that have none of them.
void note_classes(const std::vector<data::Scan>& scans, const data::LabelMap& label_map,
                  const std::vector<int64_t>& learnt, Monitor& monitor);

}  // namespace pointveil
