#pragma once

#include "pointveil/data/index/dataset_index.h"

namespace pointveil::inference {

struct InputAndOutput {
  data::FileRecord input;
  Path output;
};

/// Gives the extension of the output for an input file.
using ExtensionRule = std::function<Path(const Path&)>;

/// Pairs each file of `index`, which lists the file or folder `input`, with its output under `out`.
///
/// A lone file is written to `out` itself, unless that is a folder. Otherwise the paths within
/// `input` are mirrored. No output ends in ".copc.laz", as none has a COPC index.
std::vector<InputAndOutput> pair_with_outputs(const Path& input, const data::DatasetIndex& index,
                                              bool is_only_input, const Path& out,
                                              const ExtensionRule& extension_for);

/// Refuses an output that is an input, and two inputs with the same output.
void refuse_clashes(const std::vector<InputAndOutput>& pairs);

/// Checks the one output file of a command: it must end in `extension`, and may exist only with
/// `overwrite`.
void check_single_output(const Path& out, std::string_view extension, bool overwrite);

/// Makes the folders above `file`, and returns `file`.
const Path& with_parent_folders(const Path& file);

}  // namespace pointveil::inference
