#pragma once

#include <array>
#include <functional>

#include "pointveil/io/ply/header.h"

namespace pointveil::io {

/// One row of any element.
struct PlyRow {
  std::vector<double> scalars;          ///< They are indexed by property. A list's entry is unused.
  std::vector<std::string_view> bytes;  ///< Each property's last value, as a view into the file.
  std::vector<int64_t> corners;         ///< The vertex indices of a face.
};

/// The rows of a PLY file, text or binary, whose bytes must outlive this.
class PlyRows {
 public:
  explicit PlyRows(std::string_view bytes);

  const PlyHeader& header() const { return header_; }
  const PlyElement& vertex() const { return header_.elements[vertex_]; }

  /// Returns the index of the vertex's scalar property with this name, if there is one.
  std::optional<size_t> property_index(std::string_view name) const;

  Vec3 position(const PlyRow& row) const {
    return {row.scalars[axes_[0]], row.scalars[axes_[1]], row.scalars[axes_[2]]};
  }

  /// Visits every row of every element, in order.
  void for_each(const std::function<void(const PlyElement&, const PlyRow&)>& visit) const;

 private:
  std::string_view bytes_;
  TextScanner body_;
  PlyHeader header_;
  size_t vertex_ = 0;
  std::array<size_t, 3> axes_{};
};

}  // namespace pointveil::io
