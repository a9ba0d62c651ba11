#include "pointveil/io/geometry.h"

#include "pointveil/core/error.h"
#include "pointveil/core/text.h"
#include "pointveil/io/column_map.h"
#include "pointveil/io/mesh/polygon.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::io {
namespace {

constexpr int64_t kMaxVertices = 20'000'000;

}  // namespace

Geometry Geometry::of(Tensor coordinates, NamedTensors fields, Tensor triangles) {
  const Tensor all_coordinates = coordinates;
  const Tensor all_triangles = triangles;
  const Tensor finite = coordinates.isfinite().all(1);
  const int64_t not_finite = coordinates.size(0) - finite.sum().item<int64_t>();
  if (not_finite > 0) {
    coordinates = coordinates.index({finite});
    for (auto& field : fields) field.second = field.second.index({finite});
    if (triangles.defined()) {
      const Tensor finite_triangles = triangles.index({gather_rows(finite, triangles).all(1)});
      triangles = gather_rows(finite.cumsum(0) - 1, finite_triangles);
    }
  }
  coordinates = coordinates.contiguous();
  PointCloud cloud = PointCloud::from_coordinates(coordinates);
  cloud.fields = std::move(fields);
  return {cloud, Bounds::of(coordinates), triangles, not_finite, all_coordinates, all_triangles};
}

Geometry Geometry::of(const Table& table, const std::vector<size_t>& fields) {
  check_size(table.rows);
  const auto [x, y, z] = ColumnMap::of(table, {.ignore_labels = true}).xyz;
  GeometryBuilder cloud;
  std::map<size_t, std::vector<double>*> values;
  for (const size_t index : fields) values[index] = &cloud.field(table.columns[index].name);
  table.for_each([&](const Row& row) {
    cloud.add_point({row.values[x], row.values[y], row.values[z]});
    for (const auto& [index, field] : values) field->push_back(row.values[index]);
  });
  return std::move(cloud).finish();
}

Table Geometry::table() const {
  Table result{{{"x"}, {"y"}, {"z"}}, coordinates.size(0)};
  std::vector columns{coordinates};
  for (const auto& [name, values] : cloud.fields) {
    result.columns.push_back({name});
    columns.push_back(
        at::full({result.rows}, NAN, at::kDouble).index_put_({finite_rows()}, values).unsqueeze(1));
  }
  result.for_each = [rows = at::cat(columns, 1).contiguous()](const Table::Visitor& visit) {
    const size_t width = rows.size(1);
    for (auto rest = elements<double>(rows); !rest.empty(); rest = rest.subspan(width))
      visit({rest.first(width)});
  };
  return result;
}

void Geometry::check_size(int64_t points) {
  if (points <= kMaxVertices) return;
  throw Error(
      "it has over {} points, which is the limit for a mesh or a shape: thin it, or use it as a "
      "scan in a format such as PLY",
      kMaxVertices);
}

void Geometry::check_size(std::string_view text, std::string_view keyword) {
  if (text.size() <= kMaxVertices * (keyword.size() + std::string_view(" 0 0 0").size())) return;
  int64_t vertices = 0;
  for (TextScanner lines(text); lines.next_line();) {
    if (lower_case(lines.word()) == keyword) check_size(++vertices);
  }
}

void GeometryBuilder::add_face(std::span<const int64_t> corners) {
  if (corners.size() < 3) return;
  corners_.insert(corners_.end(), corners.begin(), corners.end());
  face_sizes_.push_back(corners.size());
}

Geometry GeometryBuilder::finish() && {
  for (const int64_t corner : corners_) {
    if (corner < 0 || corner >= points()) {
      throw Error("a face names vertex {} (counting from 0), but there are {} vertices", corner,
                  points());
    }
  }
  std::vector<int64_t> triangles;
  std::span<const int64_t> rest = corners_;
  for (const size_t size : face_sizes_) {
    triangulate(points_, rest.first(size), triangles);
    rest = rest.subspan(size);
  }
  NamedTensors fields;
  for (const auto& [name, values] : fields_) {
    if (std::ssize(values) == points()) fields[name] = at::tensor(values, at::kDouble);
  }
  return Geometry::of(at::from_blob(points_.data(), {points(), 3}, at::kDouble).clone(), fields,
                      triangles.empty() ? Tensor() : at::tensor(triangles).view({-1, 3}));
}

}  // namespace pointveil::io
