#pragma once

#include <cstdint>
#include <string_view>

// What a text file holds, as its first lines show. Errors give the cause alone.

namespace pointveil::io {

/// Whether it has rows of three numbers or more.
bool has_rows_of_numbers(std::string_view text);

/// Whether it names x, y and z, or has rows that could be points and is no short list of names or
/// times. `columns_are_named` says that the user has named its columns.
bool could_be_cloud(std::string_view text, bool columns_are_named);

/// Whether it could be one, and either names x, y and z or has many rows and no header.
bool looks_like_cloud(std::string_view text, bool columns_are_named);

/// Whether it is plainly something else: a log, a table of words, or a short table whose header is
/// not that of points. A cloud that is merely damaged is not.
bool looks_like_other_table(std::string_view text, bool columns_are_named);

/// The number of points that its first line counts, if it has room for so many.
int64_t points_counted_in(std::string_view text);

}  // namespace pointveil::io
