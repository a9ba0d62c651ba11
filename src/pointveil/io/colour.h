#pragma once

#include "pointveil/io/column_map.h"

namespace pointveil::io {

/// `table` with its colour as bytes, which is what viewers of PLY expect. The brightest value of
/// the whole table tells whether its colour is of 16 bits, of 8, or from 0 to 1, unless `bits` is 8
/// or 16. Values outside those ranges are no colour, and stay. What is lost is added to `lost`.
Table with_byte_colour(const Table& table, int64_t bits, std::vector<std::string>& lost);

/// `table` with red, green and blue added, if it is of Gaussian splats and has no other colour.
Table with_splat_colour(Table table);

}  // namespace pointveil::io
