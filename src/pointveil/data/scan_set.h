#pragma once

#include <optional>

#include "pointveil/data/listing.h"
#include "pointveil/data/scan.h"

namespace pointveil::data {

/// A DATA argument that holds scenes: a folder, a file, or "demo:rooms".
class ScanSet {
 public:
  ScanSet(const std::string& source, ScanReading reading);

  /// Whether `source` holds scenes rather than objects: LAS files, or PLY files with labels.
  static bool holds_scenes(const std::string& source);

  bool synthetic() const { return !listing_; }
  ClassNames class_names() const;
  std::vector<Split> splits() const;
  Split training_split(Monitor& monitor) const;
  std::vector<ScanSource> sources(Split split) const;

  /// Reads a whole split. If any file cannot be read, the error names each with its cause.
  std::vector<Scan> read(Split split, const CodeBook& book, Scan::Keep keep,
                         Monitor& monitor) const;

 private:
  std::optional<Listing> listing_;
  ScanReading reading_;
};

ScanSource source_of(const Path& path, const ScanReading& reading);

/// Reads every source, with progress. One that fails gives no scan, and its error in `failures`.
std::vector<std::optional<Scan>> read_each(std::span<const ScanSource> sources,
                                           const ScanReading& reading, const CodeBook& book,
                                           Scan::Keep keep, std::vector<std::string>& failures,
                                           Monitor& monitor);

}  // namespace pointveil::data
