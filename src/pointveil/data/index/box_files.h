#pragma once

#include "pointveil/data/index/dataset_index.h"

// Ground-truth boxes in a plain folder: one text file for each point cloud.

namespace pointveil::data {

/// Gives each cloud in `files` its box file, and removes the box files from the list. For
/// "room.ply" that is "room.txt" or "room_boxes.txt" beside it, or "room.txt" in a folder "boxes"
/// or "labels" beside it or beside its folder. CSV and TSV work too.
///
/// `search_disk` also finds box files that are not in the list. Unless `boxes_expected`, a
/// candidate that does not look like a box file stays in the list, and one without boxes is only
/// removed.
void pair_with_box_files(std::vector<FileRecord>& files, bool search_disk, bool boxes_expected);

/// Returns an error message, with file and line, for each entry whose boxes cannot be read.
std::vector<std::string> box_file_failures(const std::vector<FileRecord>& entries);

/// Splits a folder of clouds with boxes by ImageSets/{train,val,test}.txt, as OpenPCDet does.
void apply_image_sets(const Path& folder, DatasetIndex& index);

}  // namespace pointveil::data
