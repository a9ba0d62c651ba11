#pragma once

#include "pointveil/io/arrays/array.h"
#include "pointveil/io/column_map.h"

namespace pointveil::io {

/// Returns the array of points, [points, columns] or [shapes, points, columns]. It is found by its
/// name, or as the only array of such a shape. It is null if x, y and z are separate arrays.
const Array* points_among(const Arrays& arrays);

/// Returns the first array that has one of these names in any letter case, or null.
const Array* array_named(const Arrays& arrays, std::initializer_list<std::string_view> names);

/// Returns one cloud: the array of points, and the columns of each other array with as many rows.
Table table_of(const Arrays& arrays, const FieldOptions& options);

}  // namespace pointveil::io
