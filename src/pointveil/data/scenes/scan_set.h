#pragma once

#include "pointveil/data/index/dataset_index.h"
#include "pointveil/data/scenes/scan.h"

namespace pointveil::data {

/// A data set of scans, whose class codes are unified across folders. Meshes in it are ignored.
class ScanSet : public DatasetIndex {
 public:
  ScanSet(const Path& source, const ReadOptions& reading)
      : ScanSet(DatasetIndex::of(source, reading), reading) {}
  ScanSet(DatasetIndex index, ReadOptions reading);

  std::vector<ScanSource> sources(Split split) const;
  std::vector<ScanSource> all_sources() const;

  /// Returns false if the split has no scan, or only a benchmark's unlabelled ones.
  bool may_have_labels(Split split) const;

  const ReadOptions& reading() const { return reading_; }

  /// Returns the names of the common codes, which the sources of every folder give.
  const ClassNames& common_names() const { return common_names_; }

  /// Returns the map from the codes of the folder that holds `file` to the common codes.
  CodeMap code_map_for(const Path& file) const;

  /// Returns the codes that the top classes.txt merges by giving them one name.
  const CodeMap& root_merges() const { return root_merges_; }

  /// Returns the codes that any classes.txt of a split's scans merges in that way.
  CodeMap merges_in(Split split) const;

 private:
  void find_common_codes();

  ReadOptions reading_;
  ClassNames common_names_;
  CodeMap root_merges_;
  std::map<Path, CodeMap> folder_codes_, folder_merges_;
};

ScanSource source_of(const FileRecord& entry, const ReadOptions& reading);

/// For each source: its scan, and an error message or "". A source that failed has an empty scan.
struct ReadResult {
  std::vector<Scan> scans;
  std::vector<std::string> failures;
};

/// Reads the sources in parallel, and reports an estimate, progress and each file's notes.
/// `kPoints` is for training, and reads through the cache. `kSummary` keeps a lone scan's points.
ReadResult read_each(std::span<const ScanSource> sources, const ReadOptions& reading,
                     const LabelMap& label_map, Scan::Keep keep, Monitor& monitor);

/// Reads as `read_each` does, but throws one error that lists all unreadable sources. With
/// `reading.skip_bad` they are removed from `sources` instead. With `reading.ground_truth`, so are
/// copies that `predict` made.
std::vector<Scan> read_all(std::vector<ScanSource>& sources, const ReadOptions& reading,
                           const LabelMap& label_map, Scan::Keep keep, Monitor& monitor);

}  // namespace pointveil::data
