#pragma once

#include "pointveil/data/detection/frame.h"
#include "pointveil/tasks/detection/detector.h"

namespace pointveil::inference {

/// Detects the boxes of a loaded frame of any size, in metres and by descending score.
///
/// A frame that is larger than the training window is cut into sliding windows, which overlap by
/// twice the input's margin. Each gives the boxes centred in its core, and NMS joins them.
Detections detect(const Detector& detector, const data::Frame& frame, const Monitor& monitor);

/// Selects the boxes whose centres lie in the area.
Detections centred_in(const data::Area& area, const Detections& found);

}  // namespace pointveil::inference
