#pragma once

#include "pointveil/data/detection/frame.h"
#include "pointveil/tasks/detection/detector.h"

namespace pointveil::inference {

/// The boxes of a loaded frame of any size, in its metres and by falling score.
///
/// A frame that is larger than the window of training is cut into such windows, which overlap by
/// twice the input's margin. Each gives the boxes whose centres are its own.
Detections detect(const Detector& detector, const data::Frame& frame, const Monitor& monitor);

/// Those whose centres lie in the area.
Detections centred_in(const data::Area& area, const Detections& found);

}  // namespace pointveil::inference
