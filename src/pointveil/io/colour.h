#pragma once

#include "pointveil/io/column_map.h"

namespace pointveil::io {

/// Returns `table` with 8-bit colour, which is what PLY viewers expect. `bits` is the input's
/// colour depth, 8 or 16. If it is 0, the table's largest colour value decides between 16 bits, 8
/// bits and the range 0 to 1. Columns with values outside 0 to 65535 are not colour, and are left
/// unchanged. Any loss is described in `warnings`.
Table with_byte_colour(const Table& table, int64_t bits, std::vector<std::string>& warnings);

/// Returns `table` with red, green and blue added, if it holds Gaussian splats without other
/// colour.
Table with_splat_colour(Table table);

}  // namespace pointveil::io
