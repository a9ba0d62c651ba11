#pragma once

#include "pointveil/data/dataset.h"
#include "pointveil/data/objects/labelled_shapes.h"

namespace pointveil::data {

/// A dataset of shapes. With labels, an item has the field "class" (int64: a row of the classes)
/// and, if parts were asked for, the field "part" (int64: a part code, or -1).
std::unique_ptr<Dataset> open_object_dataset(const DatasetRequest& request, Monitor& monitor);

/// The same from the training shapes of a few-shot `episode`, which was drawn from `set`.
std::unique_ptr<Dataset> episode_dataset(const ShapeSet& set, LabelledShapes episode);

}  // namespace pointveil::data
