#pragma once

#include "pointveil/data/index/file_record.h"

namespace pointveil::data {

/// The object instances of a ScanNet scan as it is downloaded.
struct ScanNetObjects {
  std::vector<int32_t> ids;        ///< each object's NYU40 id, ordered by "objectId"
  std::vector<int32_t> instances;  ///< each vertex's index into `ids`, or -1

  /// Reads three `files`: the scan's segs.json, its aggregation.json, and the TSV of label names.
  static ScanNetObjects read(const std::vector<Path>& files);

  /// Returns the objects that are of the 18 detection classes and have a vertex.
  ScanNetObjects for_detection() const;

  /// Returns each vertex's NYU40 id, or 0.
  std::vector<int32_t> id_of_each_vertex() const;

  /// Returns each object's axis-aligned bounding box, after `alignment` is applied to `mesh`.
  std::vector<Object> boxes(const Path& mesh, const Alignment& alignment) const;
};

/// Reads the axisAlignment of a scan's text file. Without the line or the file it is the identity.
Alignment scannet_alignment(const Path& path);

}  // namespace pointveil::data
