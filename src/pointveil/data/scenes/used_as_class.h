#pragma once

#include "pointveil/data/scenes/scan.h"

namespace pointveil::data {

/// Whether `code`, which LAS takes for unlabelled, plainly is a class in a scan with its points.
///
/// The edge of a labelled patch, and scattered labels, cut through surfaces. Between two classes
/// there is mostly a step in height, as from the ground to a roof or a crown. So a code is a class
/// if it is common, and if most pairs of one of its points and a labelled one that are close in
/// plan have such a step, and far more than pairs within one of the two sets.
bool is_used_as_class(int64_t code, const Scan& scan, const LabelMap& label_map);

/// Whether most of the points with `code` are about as low as the lowest points around them.
bool lies_on_ground(int64_t code, const Scan& scan);

}  // namespace pointveil::data
