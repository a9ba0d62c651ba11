#pragma once

#include "pointveil/data/frame_crops.h"
#include "pointveil/workflows/config.h"

// The settings of a detector that follow its training boxes.

namespace pointveil {

/// The classes to learn. Labels that `names` gives no code get the next free ones, in the order of
/// the alphabet.
data::CodeBook book_of(const std::vector<data::Frame>& frames, data::ClassNames names,
                       const Config& config);

/// Records the classes. A recipe's lists for the classes of its task.named become lists for these.
void settle_classes(const data::CodeBook& book, Json& settings);

/// What the boxes that are learnt decide: each class's size, whether they turn, and the voxel.
void settle_by_boxes(const std::vector<data::TrainingFrame>& frames, const data::CodeBook& book,
                     Json& settings, Monitor& monitor);

}  // namespace pointveil
