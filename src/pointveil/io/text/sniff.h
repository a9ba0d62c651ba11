#pragma once

#include <cstdint>
#include <string_view>

// Guesses from its first lines what a text file holds. Errors give the cause without the path.

namespace pointveil::io {

/// Whether the text has rows of three or more numbers.
bool has_rows_of_numbers(std::string_view text);

/// Whether the text names x, y and z, or has rows that could be points and is not a short list of
/// names or times. `columns_are_named` says that the user has named the columns.
bool could_be_cloud(std::string_view text, bool columns_are_named);

/// A stricter test: the text names x, y and z, or could be a cloud and has many rows but no header.
bool looks_like_cloud(std::string_view text, bool columns_are_named);

/// Whether the text is clearly not a point cloud: a log, a table of words, or a short table whose
/// header is not that of points. A damaged point cloud does not count as such.
bool looks_like_other_table(std::string_view text, bool columns_are_named);

/// Returns the point count on the first line, or 0 if there is none or the text is too short for
/// it.
int64_t points_counted_in(std::string_view text);

}  // namespace pointveil::io
