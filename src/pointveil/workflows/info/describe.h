#pragma once

#include "pointveil/core/json.h"
#include "pointveil/data/index/dataset_index.h"

namespace pointveil {

/// Describes one file for `info`, in its own coordinates and unit, counting every finite point.
/// Errors do not name the file.
Json describe_file(const data::FileRecord& entry, const data::ReadOptions& reading);

/// Reads every file of a data set, and returns its statistics with warnings of likely mistakes.
Json describe_data(data::DatasetIndex index, const data::ReadOptions& reading, Monitor& monitor);

}  // namespace pointveil
