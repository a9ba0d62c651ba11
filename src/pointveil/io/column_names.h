#pragma once

#include "pointveil/io/column_map.h"

namespace pointveil::io {

/// Names the columns of a text file or an array, as `choice` says or else as the file does.
///
/// Without either, the first three are x, y and z. Three more are normals or colour if their values
/// leave no doubt. The rest are "column3" and so on, and are noted as unused: a label is never
/// guessed. In text, it is an error if the first column looks like point numbers or times.
void name_columns(Table& table, const FieldOptions& choice, bool is_text = false);

/// What a user is told of a file whose columns are named as those of a model's training.
std::string note_of_usual_columns(const FieldOptions& choice);

/// Names four or seven columns as PTS has them: x, y, z, intensity and then colour, unless the
/// values show that the colour comes first. It is an error if they leave doubt that `choice` does
/// not settle.
void name_pts_columns(Table& table, const FieldOptions& choice);

}  // namespace pointveil::io
