#pragma once

#include "pointveil/io/roles.h"

namespace pointveil::io {

/// Names the columns of a text file or an array, as `choice` says or else as the file does.
///
/// Without either, the first three are x, y and z. Three more are normals or colour if their values
/// leave no doubt. The rest are "column3" and so on, and are noted as unused: a label is never
/// guessed. In text, it is an error if the first column looks like point numbers.
void name_columns(Table& table, const FieldChoice& choice, bool is_text = false);

}  // namespace pointveil::io
