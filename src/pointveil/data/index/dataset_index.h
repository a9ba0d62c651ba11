#pragma once

#include "pointveil/core/monitor.h"
#include "pointveil/data/index/file_record.h"
#include "pointveil/data/labels/class_names.h"
#include "pointveil/data/read_options.h"

namespace pointveil::data {

/// The files of a data set, and what its layout (a benchmark's or a plain folder) says about them.
struct DatasetIndex {
  enum class Kind : uint8_t { kEither, kShapes, kScenes };
  static constexpr std::string_view kPlain = "plain";

  std::string layout{kPlain};  ///< or the name of a benchmark, or "generated"
  Kind kind = Kind::kEither;
  ClassNames box_classes;           ///< the classes of a detection benchmark
  ClassNames classes;               ///< the classes of a benchmark's points or shapes
  std::string orientation = "any";  ///< the shapes' pose: "any", "upright" or "aligned"
  bool has_sizes = true;            ///< false if the shapes' scale is arbitrary
  bool outdoors = false;            ///< the scans are lidar sweeps from a vehicle
  bool in_time_order = false;       ///< a fraction of the labels means every n-th frame
  bool subsampled = false;          ///< the scans are subsampled from the original ones
  Path label_lists;                 ///< the folder of ScanNet's limited-annotation lists
  std::string variant;              ///< such as ScanObjectNN's "obj-bg"

  Path root;                        ///< the folder itself, or the one that a single file is in
  std::vector<FileRecord> entries;  ///< the point clouds, ordered by path
  std::vector<Path> ignored_files;  ///< files that may hold points, but are not read
  std::vector<std::string> notes;   ///< remarks on the layout, for the user

  /// The errors of box files that cannot be parsed. They are only notes, as the job needs no boxes.
  std::vector<std::string> box_failures;

  /// Indexes `source`: a file, a synthetic set such as "demo:rooms", or a folder. A folder is
  /// searched recursively, following links and ignoring hidden files. Throws if it has no points.
  static DatasetIndex of(const Path& source, const ReadOptions& reading = {});

  bool synthetic() const { return root.empty(); }

  /// Returns the benchmark's class names, or else those of classes.txt, or else none.
  ClassNames class_names() const { return classes.empty() ? class_names_in(root) : classes; }

  /// Returns the names of the boxes' class codes.
  ClassNames box_names() const { return box_classes.empty() ? class_names() : box_classes; }

  /// Returns whether the data is scenes rather than shapes. Unless the layout decides, it is scenes
  /// if any file has boxes or a format that only scanners write, or if the first readable file has
  /// point labels or at least 50,000 points.
  bool holds_scenes(const ReadOptions& reading) const;

  /// Returns the entries of one split.
  std::vector<FileRecord> in(Split split) const;
  /// Returns the splits that have files, in the order of the enum.
  std::vector<Split> splits() const;
  bool has_splits() const { return splits() != std::vector{Split::kNone}; }
  /// Returns the splits that may be scored, the preferred one first: only `wanted`, if it is given.
  /// It is a `UsageError` if the data lacks that split.
  std::vector<Split> splits_to_score(std::optional<Split> wanted) const;
  /// Reports `notes`, `box_failures` and `ignored_files` to the user.
  void report_notes(Monitor& monitor) const;

  /// Returns `kTrain` if there is such a split, and otherwise `kNone` or a benchmark's only split.
  /// It calls `report_notes`, and also reports files that are in no split and so are not used.
  Split training_split(Monitor& monitor) const;
};

}  // namespace pointveil::data
