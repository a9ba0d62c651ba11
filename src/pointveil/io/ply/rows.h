#pragma once

#include <array>
#include <functional>

#include "pointveil/io/ply/header.h"

namespace pointveil::io {

/// One row of any element.
struct PlyRow {
  std::vector<double> scalars;          ///< by the place of their property; lists leave a gap
  std::vector<std::string_view> bytes;  ///< of each property's last value, within the file
  std::vector<int64_t> corners;         ///< of a face
};

/// The rows of a PLY file, text or binary, whose bytes must outlive this.
class PlyRows {
 public:
  explicit PlyRows(std::string_view bytes);

  const PlyHeader& header() const { return header_; }
  const PlyElement& vertex() const { return header_.elements[vertex_]; }

  /// The place among the vertex's properties of the scalar with this name.
  std::optional<size_t> place_of(std::string_view name) const;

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
