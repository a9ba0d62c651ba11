#include "pointveil/io/glb/gltf_nodes.h"

#include "pointveil/core/error.h"

namespace pointveil::io::gltf {
namespace {

/// A scale, then a turn by the quaternion (x, y, z, w), then a shift, in single precision as
/// glTF's other numbers are.
Transform composed(std::array<float, 3> shift, std::array<float, 4> turn,
                   std::array<float, 3> scale) {
  const auto [x, y, z, w] = turn;
  const std::array<std::array<float, 3>, 3> rotation{
      {{1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)},
       {2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)},
       {2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)}}};
  Transform result;
  for (size_t i = 0; i < 3; ++i) {
    for (size_t j = 0; j < 3; ++j) result.rows[i][j] = rotation[i][j] * scale[j];
    result.rows[i][3] = shift[i];
  }
  return result;
}

Transform transform_of(const Json& node) {
  if (!node.contains("matrix")) {
    return composed(node.value("translation", std::array{0.F, 0.F, 0.F}),
                    node.value("rotation", std::array{0.F, 0.F, 0.F, 1.F}),
                    node.value("scale", std::array{1.F, 1.F, 1.F}));
  }
  Transform result;
  for (size_t i = 0; i < 3; ++i) {
    for (size_t j = 0; j < 4; ++j) result.rows[i][j] = node["matrix"].at(4 * j + i).get<float>();
  }
  return result;
}

/// The accessors with which EXT_mesh_gpu_instancing places copies of the node's mesh.
const Json& instancing_of(const PlacedNode& placed) {
  const Json& extensions = GltfFile::optional(*placed.node, "extensions");
  return GltfFile::optional(GltfFile::optional(extensions, "EXT_mesh_gpu_instancing"),
                            "attributes");
}

}  // namespace

Vec3 Transform::apply(const Vec3& v, double weight) const {
  Vec3 result{};
  for (size_t i = 0; const auto& row : rows)
    result[i++] = row[0] * v[0] + row[1] * v[1] + row[2] * v[2] + row[3] * weight;
  return result;
}

Transform Transform::after(const Transform& first) const {
  Transform result;
  for (size_t j = 0; j < 4; ++j) {
    const Vec3 column = apply({first.rows[0][j], first.rows[1][j], first.rows[2][j]}, j == 3);
    for (size_t i = 0; i < 3; ++i) result.rows[i][j] = column[i];
  }
  return result;
}

std::vector<PlacedNode> mesh_nodes(const GltfFile& file) {
  if (GltfFile::optional(file.root(), "scenes").empty()) return {};
  std::vector<PlacedNode> found, pending;
  // Files do reuse nodes, which glTF forbids. This many are a loop.
  auto allowed = std::ssize(GltfFile::optional(file.root(), "nodes")) + 100'000;
  const auto push = [&](const Json& indices, const Transform& above) {
    for (size_t i = indices.size(); i-- > 0;) {
      if (--allowed < 0) throw Error("it is damaged: its nodes contain themselves");
      const Json& node = file.entry("nodes", indices.at(i));
      pending.push_back({&node, above.after(transform_of(node))});
    }
  };
  const Json& chosen = GltfFile::optional(file.root(), "scene");
  const Json& scene = chosen.is_null() ? file.entry("scenes", 0) : file.entry("scenes", chosen);
  push(GltfFile::optional(scene, "nodes"), {});
  while (!pending.empty()) {
    const PlacedNode placed = pending.back();
    pending.pop_back();
    if (placed.node->contains("mesh")) found.push_back(placed);
    push(GltfFile::optional(*placed.node, "children"), placed.transform);
  }
  return found;
}

int64_t count_copies(const GltfFile& file, const PlacedNode& placed) {
  const Json& copies = instancing_of(placed);
  return copies.empty() ? 1 : file.count_of(copies.front());
}

std::vector<Transform> transforms_of(GltfFile& file, const PlacedNode& placed) {
  const Json& copies = instancing_of(placed);
  if (copies.empty()) return {placed.transform};
  const size_t count = count_copies(file, placed);
  const auto read = [&]<size_t Width>(const char* name, std::array<float, Width> usual) {
    std::vector all(count, usual);
    if (!copies.contains(name)) return all;
    const std::vector<double> values = file.read(copies[name], Width);
    if (values.size() != count * Width)
      throw Error("it is damaged: its instances differ in number");
    for (size_t i = 0; i < values.size(); ++i)
      all[i / Width][i % Width] = static_cast<float>(values[i]);
    return all;
  };
  const auto shifts = read("TRANSLATION", std::array{0.F, 0.F, 0.F});
  const auto turns = read("ROTATION", std::array{0.F, 0.F, 0.F, 1.F});
  const auto scales = read("SCALE", std::array{1.F, 1.F, 1.F});
  std::vector<Transform> transforms;
  for (size_t i = 0; i < count; ++i)
    transforms.push_back(placed.transform.after(composed(shifts[i], turns[i], scales[i])));
  return transforms;
}

}  // namespace pointveil::io::gltf
