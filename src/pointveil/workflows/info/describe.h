#pragma once

#include "pointveil/core/json.h"
#include "pointveil/data/index/dataset_index.h"

namespace pointveil {

/// In the file's own coordinates, whatever their unit, and with every finite point. Errors give the
/// cause alone.
Json describe_file(const data::FileRecord& entry, const data::ReadOptions& reading);

/// Reads every file, and says what looks wrong.
Json describe_data(data::DatasetIndex index, const data::ReadOptions& reading, Monitor& monitor);

}  // namespace pointveil
