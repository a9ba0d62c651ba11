#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pointveil/core/files.h"
#include "pointveil/data/index/annotation.h"
#include "pointveil/io/column_map.h"

namespace pointveil::data {

enum class Split : uint8_t { kNone, kTrain, kVal, kTest };

/// Returns "train", "val" or "test", or "all" for `kNone`.
inline std::string_view name_of(Split split) {
  constexpr auto kNames = std::to_array<std::string_view>({"all", "train", "val", "test"});
  return kNames.at(static_cast<size_t>(split));
}

/// The splits in the order in which they are preferred for scoring. The first two are held out.
inline constexpr std::array kScoringOrder{Split::kTest, Split::kVal, Split::kNone, Split::kTrain};

struct ShapeFile;

/// A point cloud file, with the split, class and label files that the data set's layout gives it.
struct FileRecord {
  Path path;  ///< a folder, for a scene of several files
  Split split = Split::kNone;
  std::string folder;          ///< its class: the outermost folder that is not a split
  std::optional<Path> labels;  ///< for "x_points.npy", the "x_labels.npy" beside it
  std::optional<Path> parts;   ///< and the "x_parts.npy"

  // A benchmark's layout sets the members below.
  std::vector<Path> extra_files;  ///< such as labels, or the files of a scene's folder
  std::string name;               ///< of a scene, or of a few-shot episode
  std::optional<Path> classes;    ///< the user's classes.txt; codes are then read as stored
  bool y_up = false;
  /// These replace the format's own reader: for one scene or shape, and for a file of many shapes.
  io::Table (*read_table)(const FileRecord&, const io::FieldOptions&) = nullptr;
  ShapeFile (*read_shapes)(const FileRecord&) = nullptr;

  AnnotationSource annotation;

  /// Returns every file that its points and their labels are read from.
  std::vector<Path> files() const {
    std::vector<Path> all = extra_files;
    if (std::error_code ignored; !is_directory(path, ignored)) all.push_back(path);
    for (const auto& sidecar : {labels, parts, classes}) {
      if (sidecar) all.push_back(*sidecar);
    }
    return all;
  }
};

}  // namespace pointveil::data
