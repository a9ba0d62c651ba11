#pragma once

#include "pointveil/core/files.h"
#include "pointveil/io/table.h"

// Labels that are kept apart from their points.

namespace pointveil::data {

/// `table` with a column "label", which has one of `codes` for each row.
io::Table with_labels(const io::Table& table, std::vector<int32_t> codes);

/// Likewise with the lines of a text file, which is read as the rows are. `code_of` gives the code
/// of a label, or refuses it. An error names that file.
io::Table with_labels_in_text(const io::Table& table, const Path& path,
                              const std::function<int32_t(int32_t)>& code_of);

/// The values of an array of labels with any shape. An error names its file.
std::vector<int32_t> codes_in(const Path& npy);

}  // namespace pointveil::data
