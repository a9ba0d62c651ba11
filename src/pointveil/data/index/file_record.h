#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pointveil/core/files.h"
#include "pointveil/data/index/annotation.h"
#include "pointveil/io/column_map.h"

namespace pointveil::data {

enum class Split : uint8_t { kNone, kTrain, kVal, kTest };

/// "train", "val", "test", or "all" for no split.
inline std::string_view name_of(Split split) {
  constexpr auto kNames = std::to_array<std::string_view>({"all", "train", "val", "test"});
  return kNames.at(static_cast<size_t>(split));
}

struct ShapeFile;

/// A file of points, and what its place in the folder says of it.
struct FileRecord {
  Path path;  ///< a folder, for a scene of several files
  Split split = Split::kNone;
  std::string folder;          ///< its class: the first folder above it that is not a split's
  std::optional<Path> labels;  ///< for "x_points.npy", the "x_labels.npy" beside it
  std::optional<Path> parts;   ///< and the "x_parts.npy"

  // What a benchmark adds.
  std::vector<Path> more;       ///< other files that it is read from
  std::string name;             ///< of a scene, or of a few-shot episode
  std::optional<Path> classes;  ///< the user's classes.txt, with which codes are taken as stored
  bool y_up = false;
  io::Table (*read_table)(const FileRecord&,
                          const io::FieldOptions&) = nullptr;  ///< one scene or shape
  ShapeFile (*read_shapes)(const FileRecord&) = nullptr;

  AnnotationSource annotation;

  /// All that it is read from.
  std::vector<Path> files() const {
    std::vector<Path> all = more;
    if (std::error_code no; !is_directory(path, no)) all.push_back(path);
    for (const auto& beside : {labels, parts, classes}) {
      if (beside) all.push_back(*beside);
    }
    return all;
  }
};

}  // namespace pointveil::data
