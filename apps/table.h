#pragma once

#include <string>

#include "pointveil/core/json.h"

namespace pointveil::app {

/// Formats a command's result for a terminal: arrays of objects as tables, then the other values as
/// a list, then the warnings. Matrices are left out; `--json` and the report have them.
std::string as_text(const Json& result);

/// Formats the result of `reproduce` in the layout of the paper's table, with our scores under the
/// published ones.
std::string as_paper_table(const Json& result);

}  // namespace pointveil::app
