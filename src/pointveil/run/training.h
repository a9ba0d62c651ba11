#pragma once

#include "pointveil/run/run_folder.h"
#include "pointveil/run/training_data.h"

// Training in a run's folder. All ranks call these functions, and the leader writes. They return
// the summary that `--json` prints.

namespace pointveil {

/// Trains the run that `data.config` defines, from its last checkpoint if `folder` has one. Another
/// run in the folder is refused with the differences, or moved aside by `overwrite`.
Json start_or_resume(const RunFolder& folder, TrainingData data, const Compute& compute,
                     bool overwrite, Monitor& monitor);

/// Goes on with the run in `folder`. `data_path` is where its data is now, or empty.
Json resume_run(const RunFolder& folder, const std::string& data_path, const Compute& compute,
                Monitor& monitor);

}  // namespace pointveil
