#pragma once

#include <functional>

#include "pointveil/data/benchmarks/benchmarks.h"
#include "pointveil/data/index/folders.h"

// What the layouts share.

namespace pointveil::data {

/// The files with this extension, for which `wanted` holds.
std::vector<FileRecord> files_where(const Download& download, std::string_view extension,
                                    const std::function<bool(const Path&)>& wanted);

/// Names that count from 0.
ClassNames counted(const std::vector<std::string>& names);

/// The rows of an NPY array of boxes with so many columns, perhaps none, each as `make` reads it.
/// An error names the file.
std::vector<Object> objects_in(const Path& npy, int64_t columns,
                               const std::function<Object(std::span<const double>)>& make);

/// ScanNet's twenty classes, by their NYU40 ids.
const ClassNames& scannet_classes();
ClassNames s3dis_classes();

/// That of a room in `area`, unless the user's own folders gave it one.
Split s3dis_split(const std::string& area, Split own);

/// The folder "tasks" of ScanNet's download, if there is one near a scene.
Path scannet_tasks_near(const Path& scene);

}  // namespace pointveil::data
