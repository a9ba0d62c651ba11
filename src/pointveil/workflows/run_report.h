#pragma once

#include "pointveil/workflows/run_folder.h"
#include "pointveil/workflows/saved_model.h"

namespace pointveil {

/// Where a run stands at `steps_done`: its steps, last loss, skipped steps and training time.
Json progress_of(const RunFolder& folder, int64_t steps_done);

/// Draws report.html from `model` and the folder's metrics, pictures and scores.
void write_report(const RunFolder& folder, const SavedModel& model);

/// Puts a scoring command's result on `data` into the report of `run`, and names the report in it.
/// A run that is only a model file, or cannot be written to, is left as it is.
void add_to_report(const Path& run, const SavedModel& model, const Path& data, Json& scores,
                   Monitor& monitor);

}  // namespace pointveil
