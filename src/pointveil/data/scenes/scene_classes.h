#pragma once

#include "pointveil/data/labels/partial_labels.h"
#include "pointveil/data/scenes/scan.h"

namespace pointveil::data {

/// Takes the classes of a semantic segmentation from the scans, unless `label_map` has them, and
/// names them. It refuses to choose if the scans use a code as a class that is none in LAS. One
/// class is enough if the run `keeps_head` with other classes, and the scans have partial labels.
void choose_classes(const std::vector<Scan>& scans, LabelMap& label_map, bool keeps_head,
                    Monitor& monitor);

/// Reports the number of labels that each class is `learnt` from, and the points that are left out.
void note_classes(const std::vector<Scan>& scans, const LabelMap& label_map,
                  const std::vector<PartialLabel>& partial, const std::vector<int64_t>& learnt,
                  Monitor& monitor);

}  // namespace pointveil::data
