#pragma once

#include "pointveil/run/compute.h"
#include "pointveil/run/run_folder.h"
#include "pointveil/workflows/training_set.h"

namespace pointveil {

/// Trains the run that `wanted` defines in `folder`, from its last checkpoint if it has one. A
/// folder that holds another run is refused with the difference, or moved aside by `overwrite`.
/// All ranks call it, and their leader writes.
Json start_or_resume(const RunFolder& folder, Config wanted, const TrainingSet& data,
                     const Compute& compute, bool overwrite, Monitor& monitor);

}  // namespace pointveil
