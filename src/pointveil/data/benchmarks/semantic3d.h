#pragma once

#include "pointveil/data/index/dataset_index.h"

// Semantic3D keeps the labels of "name.txt" in "name.labels", one on each line, with 0 for
// unlabelled. Such a file works for a point cloud of any format.

namespace pointveil::data {

/// Gives the clouds of a plain folder `root` their `.labels` files, which lie beside them or in a
/// folder with "labels" in its name. Semantic3D's own text files also get its columns and classes.
/// `search_disk` also finds files that are not in the index.
void pair_with_labels_files(DatasetIndex& index, const Path& root, bool search_disk);

/// Returns `entry` without its `.labels` file. Semantic3D's own text files keep theirs.
FileRecord without_labels_file(FileRecord entry);

}  // namespace pointveil::data
