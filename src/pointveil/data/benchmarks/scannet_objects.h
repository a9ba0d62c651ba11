#pragma once

#include "pointveil/data/index/file_record.h"

namespace pointveil::data {

/// The objects of a raw ScanNet scan.
struct ScanNetObjects {
  std::vector<int32_t> ids;     ///< the NYU40 id of each, in the order of their numbers
  std::vector<int32_t> owners;  ///< each vertex's object, or -1

  /// From the scan's segments, its aggregation and the table of names.
  static ScanNetObjects read(const std::vector<Path>& files);

  /// Only those of the eighteen classes of detection that have a vertex.
  ScanNetObjects for_detection() const;

  std::vector<int32_t> id_of_each_vertex() const;

  /// Each one's extent along the axes, once the vertices of `mesh` are aligned.
  std::vector<Object> boxes(const Path& mesh, const Alignment& alignment) const;
};

/// The axisAlignment of a scan's text file; none if it has no such line, or there is no such file.
Alignment scannet_alignment(const Path& path);

}  // namespace pointveil::data
