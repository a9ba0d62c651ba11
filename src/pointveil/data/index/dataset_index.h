#pragma once

#include "pointveil/core/monitor.h"
#include "pointveil/data/index/file_record.h"
#include "pointveil/data/labels/class_names.h"
#include "pointveil/data/read_options.h"

namespace pointveil::data {

/// The files of a data set, and what its layout says of them.
struct DatasetIndex {
  enum class Kind : uint8_t { kEither, kShapes, kScenes };
  static constexpr std::string_view kPlain = "plain";

  std::string layout{kPlain};  ///< or the name of a benchmark, or "generated"
  Kind kind = Kind::kEither;
  ClassNames box_classes;           ///< of a benchmark of detection
  ClassNames classes;               ///< of a benchmark
  std::string orientation = "any";  ///< of its shapes
  bool has_sizes = true;            ///< false if their scales mean nothing
  bool outdoors = false;            ///< its scans are a vehicle's sweeps
  bool in_time_order = false;       ///< a share of its labels is every so many frames
  bool thinned = false;             ///< its scans are samples of the benchmark's
  Path label_lists;                 ///< the folder of the official lists of few labels, if any
  std::string variant;

  Path root;                        ///< the folder itself, or the one that a single file is in
  std::vector<FileRecord> entries;  ///< by path
  std::vector<Path> others;         ///< files that are not read
  std::vector<std::string> notes;   ///< what the user should know of the layout

  /// Why some of the user's box files cannot be read, for a job that is not about boxes.
  std::vector<std::string> box_failures;

  /// `source` is a file, a generated set, or a folder that is searched at any depth, through links
  /// too. Hidden files are passed over. An error if there is no file of points.
  static DatasetIndex of(const Path& source, const ReadOptions& reading = {});

  bool synthetic() const { return root.empty(); }

  /// The benchmark's, or those of classes.txt; none if there is no such file.
  ClassNames class_names() const { return classes.empty() ? class_names_in(root) : classes; }

  /// Of the codes that boxes have.
  ClassNames box_names() const { return box_classes.empty() ? class_names() : box_classes; }

  /// Whether it holds scenes rather than objects. Unless the layout says so, those are files that
  /// only scanners write, or the first is a cloud with labels or with 50,000 points.
  bool holds_scenes(const ReadOptions& reading) const;

  /// The entries of one split.
  std::vector<FileRecord> in(Split split) const;
  /// The splits that have files.
  std::vector<Split> splits() const;
  /// Tells its notes, and of the files that may hold points but are not read.
  void tell_notes(Monitor& monitor) const;

  /// `kTrain` if there is such a split, and otherwise the files that are in none. It notes the
  /// files that nothing will read.
  Split training_split(Monitor& monitor) const;
};

}  // namespace pointveil::data
