#pragma once

#include <string>
#include <vector>

#include "pointveil/core/files.h"
#include "pointveil/core/monitor.h"
#include "pointveil/data/listing.h"

namespace pointveil {

struct InputAndOutput {
  Path input;
  Path output;
};

/// The files that `list` finds among `inputs`, which are files or folders, each with its place
/// under `out`. That is `out` itself for one file, unless it is a folder; otherwise each folder's
/// paths are mirrored. Names that it makes end in `extension`, if that is given. It refuses an
/// output that is an input, and two inputs with one output.
std::vector<InputAndOutput> pair_with_outputs(const std::vector<std::string>& inputs,
                                              const Path& out, Monitor& monitor,
                                              data::Listing (*list)(const Path&),
                                              const std::string& extension = {});

}  // namespace pointveil
