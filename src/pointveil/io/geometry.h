#pragma once

#include <span>
#include <string>
#include <vector>

#include "pointveil/core/point_cloud.h"
#include "pointveil/io/table.h"

namespace pointveil::io {

/// The content of a file, loaded into memory: points and, for a mesh, triangles.
struct Geometry {
  PointCloud cloud;
  Bounds bounds;           ///< The exact bounding box, in the file's coordinates.
  Tensor triangles;        ///< int64 [F, 3], indices into `cloud`; undefined unless it is a mesh.
  int64_t not_finite = 0;  ///< The number of NaN or infinite points, dropped with their triangles.

  Tensor coordinates;    ///< float64 [rows, 3], all points of the file, finite or not.
  Tensor all_triangles;  ///< int64 [F, 3], indices into `coordinates`; undefined likewise.

  /// Returns the indices of the cloud's points in `coordinates`, as int64 [N].
  Tensor finite_rows() const { return coordinates.isfinite().all(1).nonzero().flatten(); }
  bool is_mesh() const { return triangles.defined(); }

  /// Builds it from float64 [N, 3] coordinates, fields of N rows each, and int64 [F, 3] triangles.
  static Geometry of(Tensor coordinates, NamedTensors fields = {}, Tensor triangles = {});

  /// Loads the points of a table, with the columns at the indices `fields`.
  static Geometry of(const Table& table, const std::vector<size_t>& fields);

  /// Returns all rows and fields, without the triangles. A non-finite point has NaN fields.
  Table table() const;

  /// Throws if `points` exceeds the limit for geometry in memory. Scans are streamed instead.
  static void check_size(int64_t points);
  /// Does the same for a text format with no vertex count, whose vertex lines begin with `keyword`.
  static void check_size(std::string_view text, std::string_view keyword);
};

/// Collects a file's points and faces in whichever order they come.
class GeometryBuilder {
 public:
  int64_t points() const { return std::ssize(points_); }
  void add_point(const Vec3& point) {
    Geometry::check_size(points() + 1);
    points_.push_back(point);
  }
  /// `corners` are vertex indices from 0. A face with fewer than three has no area, and is dropped.
  void add_face(std::span<const int64_t> corners);
  /// Returns a field, to which the caller appends a value for each point. Incomplete ones are
  /// dropped.
  std::vector<double>& field(const std::string& name) { return fields_[name]; }

  Geometry finish() &&;

 private:
  std::vector<Vec3> points_;
  std::map<std::string, std::vector<double>> fields_;
  std::vector<int64_t> corners_;
  std::vector<size_t> face_sizes_;
};

}  // namespace pointveil::io
