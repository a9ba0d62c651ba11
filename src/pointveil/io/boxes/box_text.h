#pragma once

#include <string_view>
#include <vector>

#include "pointveil/core/box.h"

namespace pointveil::io {

inline constexpr size_t kMaxBoxes = 100'000;

/// Parses rows of `x y z dx dy dz yaw class`, or of those columns in the order that a header gives.
/// x, y and z are the centre, and yaw is in radians unless the header says degrees. A text without
/// rows has no boxes. Errors give the cause without the path.
std::vector<Object> parse_boxes(std::string_view text);

/// Whether the text has a header that names the fields of boxes, whatever its rows are.
bool has_box_header(std::string_view text);

/// Whether the text is a short list whose rows mostly have the form of boxes, whatever their
/// values.
bool has_box_rows(std::string_view text);

/// Throws if a box has a non-finite value, or a size that is not positive.
void check_box(const Box& box);

}  // namespace pointveil::io
