#pragma once

#include "pointveil/data/index/dataset_index.h"

// The user's own boxes: a text file for each cloud.

namespace pointveil::data {

/// Gives each cloud among `files` its file of boxes, and takes those out. For "room.ply" that is
/// "room.txt" or "room_boxes.txt" beside it, or "room.txt" in a folder "boxes" or "labels" that is
/// beside it or beside its folder. CSV and TSV serve too.
///
/// `look_beside` also looks at files that are not among them. Unless they are `expected`, a file
/// that is not meant to hold boxes is left for a cloud, and one without any is only taken out.
void pair_with_box_files(std::vector<FileRecord>& files, bool look_beside, bool expected);

/// Why the boxes of some `entries` cannot be read, each with its file and line.
std::vector<std::string> box_file_failures(const std::vector<FileRecord>& entries);

/// Splits a folder of clouds with boxes by its ImageSets/train.txt and val.txt, as OpenPCDet does.
void apply_image_sets(const Path& folder, DatasetIndex& index);

}  // namespace pointveil::data
