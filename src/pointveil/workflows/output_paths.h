#pragma once

#include <string>
#include <vector>

#include "pointveil/core/files.h"
#include "pointveil/core/monitor.h"

namespace pointveil {

struct InputAndOutput {
  Path input;
  Path output;
};

/// The scans among `inputs`, which are files or folders, each with its place under `out`. That is
/// `out` itself for one file, unless it is a folder; otherwise each folder's paths are mirrored.
/// It refuses an output that is an input, and two inputs with one output.
std::vector<InputAndOutput> pair_with_outputs(const std::vector<std::string>& inputs,
                                              const Path& out, Monitor& monitor);

}  // namespace pointveil
