#pragma once

#include "pointveil/data/detection/frame_crops.h"
#include "pointveil/data/labels/label_list.h"

// `--labels` for a detector. A frame that is not chosen is left out. An object that is not chosen
// counts as background, as in the ScanNet benchmark.

namespace pointveil::data {

/// A seeded share of the frames, or so many objects of each frame or of each class. A larger limit
/// keeps what a smaller one does.
void limit_boxes(std::vector<TrainingFrame>& frames, const LabelBudget& limit, int64_t seed);

/// The listed frames, or the listed rows of their objects. In a list of rows, a frame that is
/// missing keeps them all.
void limit_boxes(std::vector<TrainingFrame>& frames, const LabelList& list);

/// Of frames in the order of time, those at even steps that make up the share.
std::vector<ScanSource> at_even_steps(const std::vector<ScanSource>& frames,
                                      const LabelBudget& share);

}  // namespace pointveil::data
