// Reads GLB: every instance of every mesh, transformed by its node, with vertices in file order.

#include <numeric>
#include <set>

#include "pointveil/io/glb/gltf_nodes.h"
#include "pointveil/io/readers.h"

namespace pointveil::io {
namespace gltf {
namespace {

/// Returns the primitives of a mesh, each with the index of its position accessor.
std::vector<std::pair<const Json*, int64_t>> primitives_of(const Json& mesh) {
  std::vector<std::pair<const Json*, int64_t>> primitives;
  for (const Json& primitive : mesh.at("primitives")) {
    const Json& positions = GltfFile::optional(primitive.at("attributes"), "POSITION");
    if (!positions.is_null()) primitives.emplace_back(&primitive, GltfFile::as_index(positions));
  }
  return primitives;
}

/// Appends the corners of the triangles that a primitive draws with `vertices`.
void add_triangles(const Json& primitive, std::span<const int64_t> vertices,
                   std::vector<int64_t>& corners) {
  enum Mode : uint8_t { kTriangles = 4, kStrip = 5, kFan = 6 };  // the rest are points and lines
  const int64_t mode =
      primitive.contains("mode") ? GltfFile::as_index(primitive["mode"]) : kTriangles;
  if (mode < kTriangles || mode > kFan) return;
  for (size_t i = 0; i + 3 <= vertices.size(); i += mode == kTriangles ? 3 : 1) {
    std::array triangle{vertices[mode == kFan ? 0 : i], vertices[i + 1], vertices[i + 2]};
    if (mode == kStrip && i % 2 == 1) std::swap(triangle[0], triangle[1]);
    corners.insert(corners.end(), triangle.begin(), triangle.end());
  }
}

struct Mesh {
  std::vector<Vec3> points;
  std::vector<int64_t> corners;
};

/// Primitives may share a vertex array, which their mesh then includes once. If several meshes
/// share an array, each includes only the vertices that it draws.
class MeshReader {
 public:
  explicit MeshReader(GltfFile& file) : file_(file) {
    for (const Json& mesh : GltfFile::optional(file.root(), "meshes")) {
      for (const auto& [primitive, array] : primitives_of(mesh)) users_[array].insert(&mesh);
    }
  }

  /// Estimates from the JSON alone the number of vertices, or half the triangles if that is larger.
  int64_t size_of(const Json& mesh) const {
    std::map<int64_t, int64_t> drawn;
    for (const auto& [primitive, array] : primitives_of(mesh))
      drawn[array] += file_.count_of(
          primitive->contains("indices") ? GltfFile::as_index(primitive->at("indices")) : array);
    int64_t size = 0;
    for (const auto& [array, corners] : drawn) {
      const int64_t count = file_.count_of(array);
      size += std::max(is_shared(array) ? std::min(count, corners) : count, corners / 6);
    }
    return size;
  }

  Mesh read(const Json& source) const {
    const auto primitives = primitives_of(source);
    std::vector<std::vector<int64_t>> drawn;
    std::map<int64_t, Vertices> arrays;
    for (const auto& [primitive, array] : primitives) {
      if (!arrays.contains(array)) arrays[array] = vertices_of(array);
      drawn.push_back(indices_of(*primitive, file_.count_of(array)));
      for (const int64_t index : drawn.back()) arrays[array].is_kept[index] = true;
    }
    Mesh mesh;
    for (size_t i = 0; i < primitives.size(); ++i) {
      Vertices& vertices = arrays[primitives[i].second];
      for (size_t j = vertices.mesh_indices.size(); j < vertices.is_kept.size(); ++j) {
        vertices.mesh_indices.push_back(std::ssize(mesh.points));
        const double* xyz = &vertices.coordinates[3 * j];
        if (vertices.is_kept[j]) mesh.points.push_back({xyz[0], xyz[1], xyz[2]});
      }
      for (int64_t& index : drawn[i]) index = vertices.mesh_indices[index];
      add_triangles(*primitives[i].first, drawn[i], mesh.corners);
    }
    return mesh;
  }

 private:
  struct Vertices {
    std::vector<double> coordinates;
    std::vector<bool> is_kept;
    std::vector<int64_t> mesh_indices;  ///< Each vertex's index among the mesh's points.
  };

  bool is_shared(int64_t array) const { return users_.at(array).size() > 1; }

  Vertices vertices_of(int64_t array) const {
    return {file_.read(array, 3), std::vector<bool>(file_.count_of(array), !is_shared(array))};
  }

  /// Returns a primitive's vertex indices in drawing order. Its vertex array has `count` entries.
  std::vector<int64_t> indices_of(const Json& primitive, int64_t count) const {
    std::vector<int64_t> indices;
    if (!primitive.contains("indices")) {
      indices.resize(count);
      std::iota(indices.begin(), indices.end(), 0);
      return indices;
    }
    for (const double index : file_.read(primitive["indices"], 1)) {
      if (!(index >= 0 && index < static_cast<double>(count)))
        throw Error("a face names vertex {} (counting from 0), but there are {}", index, count);
      indices.push_back(static_cast<int64_t>(index));
    }
    return indices;
  }

  GltfFile& file_;
  std::map<int64_t, std::set<const Json*>> users_;
};

Geometry read_scene(GltfFile& file) {
  const std::vector<PlacedNode> nodes = mesh_nodes(file);
  const MeshReader reader(file);
  const auto mesh_of = [&](const PlacedNode& placed) -> const Json& {
    return file.entry("meshes", placed.node->at("mesh"));
  };
  int64_t size = 0;
  for (const PlacedNode& placed : nodes) {
    const int64_t mesh_size = std::max<int64_t>(1, reader.size_of(mesh_of(placed)));
    Geometry::check_size(mesh_size);
    Geometry::check_size(size += mesh_size * count_instances(file, placed));
  }

  GeometryBuilder scene;
  for (const PlacedNode& placed : nodes) {
    const Mesh mesh = reader.read(mesh_of(placed));
    for (const Transform& transform : transforms_of(file, placed)) {
      const int64_t first = scene.points();
      for (const Vec3& point : mesh.points) scene.add_point(transform.apply(point));
      for (auto rest = std::span(mesh.corners); !rest.empty(); rest = rest.subspan(3))
        scene.add_face(std::array{first + rest[0], first + rest[1], first + rest[2]});
    }
  }
  if (scene.points() == 0) throw Error("its scene has no mesh");
  return std::move(scene).finish();
}

}  // namespace
}  // namespace gltf

Geometry parse_glb(std::string_view bytes) try {
  GltfFile file(bytes);
  return gltf::read_scene(file);
} catch (const GltfFile::Json::exception& cause) {
  throw Error("it is damaged: {:?}", std::string_view(cause.what()).substr(0, 200));
}

}  // namespace pointveil::io
