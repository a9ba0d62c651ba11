#pragma once

#include <string>

#include "pointveil/core/json.h"

namespace pointveil::app {

/// A command's result for people: its plain values as a list, its rows of objects as tables, and
/// its warnings last. Matrices are left to `--json` and the report.
std::string as_text(const Json& result);

/// What `reproduce` gives for a table, laid out as the paper has it, with ours under the published.
std::string as_paper_table(const Json& result);

}  // namespace pointveil::app
