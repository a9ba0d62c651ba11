#pragma once

#include "pointveil/data/index/dataset_index.h"

// Semantic3D keeps the labels of "name.txt" in "name.labels", one a line, with 0 for none. Such a
// file serves a cloud of any format.

namespace pointveil::data {

/// Gives the clouds of a plain listing their `.labels` files, which are beside them or in a folder
/// whose name has "labels" in it. If the clouds are Semantic3D's text, the listing gets its columns
/// and its classes. `look_beside` also looks at files that are not in the listing.
void pair_with_labels_files(DatasetIndex& index, bool look_beside);

/// The cloud as if it had no such file, unless it is Semantic3D's text.
FileRecord without_labels_file(FileRecord entry);

}  // namespace pointveil::data
