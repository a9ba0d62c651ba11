#pragma once

#include <functional>

#include "pointveil/io/las/layout.h"

namespace pointveil::io::las {

/// Visits all point records in order, as raw bytes, in blocks of some thousands. LAZ chunks are
/// decompressed in parallel child processes, because the libraries crash on some damaged files.
/// It throws if the chunks hold more or fewer points than the header states.
void for_each_block(const Layout& las, const std::function<void(std::string_view)>& visit);

}  // namespace pointveil::io::las
