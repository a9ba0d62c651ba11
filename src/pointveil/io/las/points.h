#pragma once

#include <functional>

#include "pointveil/io/las/layout.h"

namespace pointveil::io::las {

/// Visits all the point records in order, as raw bytes, some thousands at a time. The chunks of LAZ
/// are unpacked side by side in child processes, because the libraries crash on some damaged files.
/// An error if the chunks hold more or fewer points than the header counts.
void for_each_block(const Layout& las, const std::function<void(std::string_view)>& visit);

}  // namespace pointveil::io::las
