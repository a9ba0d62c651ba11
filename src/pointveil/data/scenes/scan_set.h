#pragma once

#include <optional>

#include "pointveil/data/index/dataset_index.h"
#include "pointveil/data/scenes/scan.h"

namespace pointveil::data {

/// A DATA argument that holds scenes. Meshes in a folder are not among them.
class ScanSet : public DatasetIndex {
 public:
  ScanSet(const Path& source, const ReadOptions& reading)
      : ScanSet(DatasetIndex::of(source, reading), reading) {}
  ScanSet(DatasetIndex index, ReadOptions reading);

  std::vector<ScanSource> sources(Split split) const;
  std::vector<ScanSource> all_sources() const;

  /// False if it has no scan, or only a benchmark's that come without labels.
  bool may_have_labels(Split split) const;

  const ReadOptions& reading() const { return reading_; }

  /// The names of the codes that its sources give, which all its folders have in common.
  const ClassNames& common_names() const { return common_names_; }

  /// From the codes of the folder that holds `file` to the common ones.
  CodeMap codes_at(const Path& file) const;

  /// How the classes.txt of the whole set joins codes by giving them one name.
  const CodeMap& root_merges() const { return root_merges_; }

  /// Likewise for all those that hold for the scans of a split.
  CodeMap merges_in(Split split) const;

 private:
  void find_common_codes();

  ReadOptions reading_;
  ClassNames common_names_;
  CodeMap root_merges_;
  std::map<Path, CodeMap> folder_codes_, folder_merges_;
};

ScanSource source_of(const FileRecord& entry, const ReadOptions& reading);

/// What a job needs of each scan.
enum class Need : uint8_t {
  kSurvey,    ///< its summary, as it is worked on later. A lone one keeps its points too
  kStats,     ///< its summary and statistics
  kTraining,  ///< its points, through the cache
};

/// A scan, or why it cannot be read.
struct ReadResult {
  std::optional<Scan> scan;
  std::string failure;
};

/// Reads every source on all threads, with an estimate, progress and each file's notes.
std::vector<ReadResult> read_each(std::span<const ScanSource> sources, const ReadOptions& reading,
                                  const LabelMap& label_map, Need need, Monitor& monitor);

/// Like `read_each`. If any source cannot be read, the error names each with its cause. Or, if
/// `reading` allows that, they are taken out of `sources`. So are copies that `predict` made, if
/// `reading` asks for the ground truth.
std::vector<Scan> read_all(std::vector<ScanSource>& sources, const ReadOptions& reading,
                           const LabelMap& label_map, Need need, Monitor& monitor);

}  // namespace pointveil::data
