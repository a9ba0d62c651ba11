#pragma once

#include <optional>

#include "pointveil/data/listing.h"
#include "pointveil/data/scan.h"

namespace pointveil::data {

/// A DATA argument that holds scenes: a folder, a file, or "demo:rooms".
class ScanSet {
 public:
  ScanSet(const std::string& source, ScanReading reading);

  /// Whether `source` holds scenes rather than objects: LAS files, or PLY files of which the first
  /// has
  /// labels, or is a cloud of 50,000 points or more.
  static bool holds_scenes(const std::string& source);

  bool synthetic() const { return !listing_; }
  ClassNames class_names() const;
  std::vector<Split> splits() const;
  Split training_split(Monitor& monitor) const;
  std::vector<ScanSource> sources(Split split) const;
  std::vector<ScanSource> all_sources() const;

 private:
  std::optional<Listing> listing_;
  ScanReading reading_;
};

ScanSource source_of(const Path& path, const ScanReading& reading);

/// The scans among the files of `path`.
Listing list_scans(const Path& path);

/// A scan, or why it cannot be read.
struct Attempt {
  std::optional<Scan> scan;
  std::string failure;
};

/// Reads every source, with progress.
std::vector<Attempt> read_each(std::span<const ScanSource> sources, const ScanReading& reading,
                               const CodeBook& book, Scan::Keep keep, Monitor& monitor);

/// Like `read_each`. If any source cannot be read, the error names each with its cause.
std::vector<Scan> read_all(std::span<const ScanSource> sources, const ScanReading& reading,
                           const CodeBook& book, Scan::Keep keep, Monitor& monitor);

/// What to keep of scans that are then worked on one by one. A lone one need not be read again.
inline Scan::Keep to_survey(std::span<const ScanSource> sources) {
  return sources.size() == 1 ? Scan::Keep::kPoints : Scan::Keep::kSummary;
}

}  // namespace pointveil::data
