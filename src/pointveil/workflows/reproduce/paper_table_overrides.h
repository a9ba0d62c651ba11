#pragma once

#include "pointveil/workflows/commands.h"
#include "pointveil/workflows/reproduce/paper_table.h"

namespace pointveil {

/// Throws a `UsageError` if a stage's recipe settings are invalid, or if a flag of `request` would
/// override a setting that the table varies, so that rows would no longer match their names.
void check_table_settings(const PaperTable& table, const ReproduceRequest& request);

}  // namespace pointveil
