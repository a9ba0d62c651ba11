#pragma once

#include "pointveil/core/files.h"
#include "pointveil/io/table.h"

// Point labels that are stored in a separate file.

namespace pointveil::data {

/// Returns `table` with a column "label". Throws unless `codes` has one value for each row.
io::Table with_labels(const io::Table& table, std::vector<int32_t> codes);

/// Does the same with a text file that has a label on each line, and is streamed with the rows.
/// `code_of` converts a label to its code, or throws. An error names the text file.
io::Table with_labels_in_text(const io::Table& table, const Path& path,
                              const std::function<int32_t(int32_t)>& code_of);

/// Reads an NPY array of labels of any shape, flattened. An error names the file.
std::vector<int32_t> read_codes(const Path& npy);

}  // namespace pointveil::data
