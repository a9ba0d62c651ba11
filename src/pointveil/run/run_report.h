#pragma once

#include "pointveil/run/checkpoint.h"
#include "pointveil/run/run_folder.h"

namespace pointveil {

/// The progress of a run at `steps_done`: its steps, last loss, skipped steps and training time,
/// and its best validation if it has had one.
Json progress_of(const RunFolder& folder, int64_t steps_done);

/// Encodes pictures for the report, with the user's names for classes and parts.
Json named_pictures(std::vector<Picture> pictures, const RunConfig& config);

/// Writes report.html from `model` and the folder's metrics, pictures and scores.
void write_report(const RunFolder& folder, const SavedModel& model);

/// Puts a scoring command's result on `data` into the report of `run`, and returns it with the
/// name of the report. Scores on other data or splits stay there. A run that is only a model file,
/// or cannot be written to, is left as it is.
Json add_to_report(const Path& run, const SavedModel& model, const Path& data, Json scores,
                   const std::vector<Picture>& pictures, Monitor& monitor);

}  // namespace pointveil
