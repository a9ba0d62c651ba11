#pragma once

#include "pointveil/data/detection/frame_crops.h"
#include "pointveil/data/labels/label_list.h"

// The label budget of a detector. A frame that is not chosen is left out. An object that is not
// chosen counts as background, as in the ScanNet benchmark.

namespace pointveil::data {

/// Keeps a seeded percentage of the frames, or a number of boxes of each frame or of each class.
void limit_boxes(std::vector<TrainingFrame>& frames, const LabelBudget& budget, int64_t seed);

/// Keeps the listed frames, or the listed boxes. A frame that a list of boxes lacks keeps them all.
void limit_boxes(std::vector<TrainingFrame>& frames, const LabelList& list);

/// Takes a percentage of frames that are in time order, at a constant stride.
std::vector<ScanSource> at_even_steps(const std::vector<ScanSource>& frames,
                                      const LabelBudget& share);

}  // namespace pointveil::data
