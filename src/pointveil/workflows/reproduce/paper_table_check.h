#pragma once

#include "pointveil/core/json.h"

namespace pointveil {

/// Refuses a table's file if a key is missing, unknown, empty or of the wrong type, wherever it
/// stands. The error names the key and the cause, but not the file.
void check_table_keys(const Json& table);

}  // namespace pointveil
