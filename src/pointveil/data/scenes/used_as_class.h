#pragma once

#include "pointveil/data/scenes/scan.h"

namespace pointveil::data {

/// Returns whether a scan clearly uses `code`, which LAS defines as unlabelled, as a class. The
/// scan's points must be loaded.
///
/// The edge of a labelled patch, and scattered labels, cut through surfaces, whereas two classes
/// mostly meet at a step in height, as from the ground to a roof or a tree. So the code is a class
/// if it is common, and if most horizontal neighbour pairs of one of its points and a labelled
/// point have such a step, far more often than pairs within one of the two sets.
bool is_used_as_class(int64_t code, const Scan& scan, const LabelMap& label_map);

/// Returns whether most points with `code` are about as low as the other points around them.
bool lies_on_ground(int64_t code, const Scan& scan);

}  // namespace pointveil::data
