#pragma once

#include <span>
#include <string>
#include <vector>

#include "pointveil/core/point_cloud.h"
#include "pointveil/io/table.h"

namespace pointveil::io {

/// What a file holds: points, and for a mesh the triangles between them.
struct Geometry {
  PointCloud cloud;
  Bounds bounds;           ///< exact, in the file's own coordinates
  Tensor triangles;        ///< int64 [F, 3], rows of the cloud; undefined unless it is a mesh
  int64_t not_finite = 0;  ///< points left out, with their triangles, for a NaN or infinity

  Tensor coordinates;    ///< float64 [rows, 3], as the file has them, finite or not
  Tensor all_triangles;  ///< int64 [F, 3], rows of `coordinates`; undefined unless it is a mesh

  /// Where the cloud's points are among `coordinates`: int64 [N].
  Tensor finite_rows() const { return coordinates.isfinite().all(1).nonzero().flatten(); }
  bool is_mesh() const { return triangles.defined(); }

  /// From float64 [N, 3] and what belongs to those rows.
  static Geometry of(Tensor coordinates, NamedTensors fields = {}, Tensor triangles = {});

  /// The points of a table, with the columns at `fields`.
  static Geometry of(const Table& table, const std::vector<size_t>& fields);

  /// All its rows and fields, without the triangles. A point that is not finite has no fields.
  Table table() const;

  /// It is held in memory, so it has a limit that scans have not.
  static void check_size(int64_t points);
  /// Likewise for a text that does not count its vertices, whose lines begin with `keyword`.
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
  /// Corners count from 0. A face of fewer than three has no surface, and is left out.
  void add_face(std::span<const int64_t> corners);
  /// One value for each point. A field that some point lacks is left out.
  std::vector<double>& field(const std::string& name) { return fields_[name]; }

  Geometry finish() &&;

 private:
  std::vector<Vec3> points_;
  std::map<std::string, std::vector<double>> fields_;
  std::vector<int64_t> corners_;
  std::vector<size_t> face_sizes_;
};

}  // namespace pointveil::io
