#pragma once

#include "pointveil/core/json.h"
#include "pointveil/data/listing.h"

namespace pointveil {

/// In the file's own coordinates, whatever their unit, and with every finite point. Errors give the
/// cause alone.
Json describe_file(const data::Entry& entry, const data::Reading& reading);

/// Reads every file, and says what looks wrong.
Json describe_data(data::Listing listing, const data::Reading& reading, Monitor& monitor);

}  // namespace pointveil
