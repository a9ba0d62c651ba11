#pragma once

#include "pointveil/workflows/commands.h"
#include "pointveil/workflows/reproduce/paper_table.h"

namespace pointveil {

/// Throws a `UsageError` if a stage's own settings are wrong, or if a flag of `request` would
/// override what the table varies, so that rows would no longer be what their names say.
void check_table_settings(const PaperTable& table, const ReproduceRequest& request);

}  // namespace pointveil
