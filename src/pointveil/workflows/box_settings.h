#pragma once

#include "pointveil/config/run_config.h"
#include "pointveil/data/detection/frame_crops.h"

// The settings of a detector that follow its training boxes.

namespace pointveil {

/// The classes to learn. Labels that `names` gives no code get the next free ones, in the order of
/// the alphabet.
data::LabelMap book_of(const std::vector<data::Frame>& frames, data::ClassNames names,
                       const Config& config);

/// Records the classes. A recipe's lists for the classes of its task.named become lists for these.
void settle_classes(const data::LabelMap& label_map, Json& settings);

/// What the boxes that are learnt decide: each class's size, whether they turn, and the voxel.
void settle_by_boxes(const std::vector<data::TrainingFrame>& frames,
                     const data::LabelMap& label_map, Json& settings, Monitor& monitor);

}  // namespace pointveil
