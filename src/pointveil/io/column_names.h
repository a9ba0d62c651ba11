#pragma once

#include "pointveil/io/column_map.h"

namespace pointveil::io {

/// Names the columns of a text file or an array from `options`, or else keeps the file's names.
///
/// Without either, the first three are x, y and z. Three more are named as normals or colour if
/// their values are unambiguous. The rest become "column3" and so on, with a note that they are
/// unused: labels are never guessed. For text, it throws if the first column looks like point IDs
/// or timestamps.
void name_columns(Table& table, const FieldOptions& options, bool is_text = false);

/// Returns the note for a file whose columns get the names that a model was trained with.
std::string trained_columns_note(const FieldOptions& options);

/// Names four or seven columns in the order of PTS: x, y, z, intensity and colour, unless the
/// values show that colour comes first. It throws if that is ambiguous and `options` names no
/// columns.
void name_pts_columns(Table& table, const FieldOptions& options);

}  // namespace pointveil::io
