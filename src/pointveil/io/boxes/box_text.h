#pragma once

#include <string_view>
#include <vector>

#include "pointveil/core/box.h"

namespace pointveil::io {

inline constexpr size_t kMaxBoxes = 100'000;

/// Rows of `x y z dx dy dz yaw class`, or of those columns in the order of a header. A text without
/// rows has no boxes. Errors give the cause alone.
std::vector<Object> parse_boxes(std::string_view text);

/// Whether its header is that of boxes, whatever its rows are.
bool has_box_header(std::string_view text);

/// Whether it is a short list whose rows mostly have the form of boxes, whatever their values are.
bool has_box_rows(std::string_view text);

/// Refuses a box that is not finite, or whose sizes are not above 0.
void check_box(const Box& box);

}  // namespace pointveil::io
