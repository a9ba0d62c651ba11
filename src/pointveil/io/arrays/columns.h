#pragma once

#include "pointveil/io/arrays/array.h"
#include "pointveil/io/column_map.h"

namespace pointveil::io {

/// The array that holds the points: [points, columns], or [shapes, points, columns]. It is known by
/// its name, or as the only one of such a shape. Null if x, y and z are arrays of their own.
const Array* points_among(const Arrays& arrays);

/// The first array that has one of these names in any letter case, or null.
const Array* array_named(const Arrays& arrays, std::initializer_list<std::string_view> names);

/// One cloud: the array of points, and a column for each other array that has a row for each point.
Table table_of(const Arrays& arrays, const FieldOptions& choice);

}  // namespace pointveil::io
