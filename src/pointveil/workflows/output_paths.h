#pragma once

#include <string>
#include <vector>

#include "pointveil/core/files.h"
#include "pointveil/core/monitor.h"
#include "pointveil/data/index/dataset_index.h"

namespace pointveil {

struct InputAndOutput {
  data::FileRecord input;
  Path output;
};

/// The files of `index`, which is that of the file or folder `input`, each with its place under
/// `out`. That is `out` itself for a file that is the only one of `inputs`, unless `out` is a
/// folder; otherwise a folder's paths are mirrored. `extension_for` gives such a name its ending.
/// No name ends in ".copc.laz": a mirrored one loses its ".copc", and such an `out` is refused.
std::vector<InputAndOutput> pair_with_outputs(
    const Path& input, const data::DatasetIndex& index, size_t inputs, const Path& out,
    const std::function<Path(const Path&)>& extension_for);

/// The numbers, of so many files, that this rank labels.
std::vector<int64_t> own_share(size_t files);

/// Refuses an output that is an input, and two inputs with one output.
void refuse_clashes(const std::vector<InputAndOutput>& pairs);

/// Whether `output` already holds what a job with this stamp would write. If it holds anything
/// else, that is a `UsageError`.
bool is_done(const Path& output, const std::string& stamp);

}  // namespace pointveil
