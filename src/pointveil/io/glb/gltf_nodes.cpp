#include "pointveil/io/glb/gltf_nodes.h"

#include "pointveil/core/error.h"

namespace pointveil::io::gltf {
namespace {

/// Composes a scale, a rotation by the quaternion (x, y, z, w) and a translation, in that order. It
/// uses float32, as glTF does.
Transform composed(std::array<float, 3> translation, std::array<float, 4> quaternion,
                   std::array<float, 3> scale) {
  const auto [x, y, z, w] = quaternion;
  const std::array<std::array<float, 3>, 3> rotation{
      {{1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)},
       {2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)},
       {2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)}}};
  Transform result;
  for (size_t i = 0; i < 3; ++i) {
    for (size_t j = 0; j < 3; ++j) result.rows[i][j] = rotation[i][j] * scale[j];
    result.rows[i][3] = translation[i];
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

/// Returns the accessors with which EXT_mesh_gpu_instancing places instances of the node's mesh.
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
  std::vector<PlacedNode> with_mesh, pending;
  // Real files reuse nodes, although glTF forbids it. More visits than this mean a cycle.
  auto visits_left = std::ssize(GltfFile::optional(file.root(), "nodes")) + 100'000;
  const auto push = [&](const Json& indices, const Transform& parent) {
    for (size_t i = indices.size(); i-- > 0;) {
      if (--visits_left < 0) throw Error("it is damaged: its nodes contain themselves");
      const Json& node = file.entry("nodes", indices.at(i));
      pending.push_back({&node, parent.after(transform_of(node))});
    }
  };
  const Json& chosen = GltfFile::optional(file.root(), "scene");
  const Json& scene = chosen.is_null() ? file.entry("scenes", 0) : file.entry("scenes", chosen);
  push(GltfFile::optional(scene, "nodes"), {});
  while (!pending.empty()) {
    const PlacedNode placed = pending.back();
    pending.pop_back();
    if (placed.node->contains("mesh")) with_mesh.push_back(placed);
    push(GltfFile::optional(*placed.node, "children"), placed.transform);
  }
  return with_mesh;
}

int64_t count_instances(const GltfFile& file, const PlacedNode& placed) {
  const Json& instancing = instancing_of(placed);
  return instancing.empty() ? 1 : file.count_of(instancing.front());
}

std::vector<Transform> transforms_of(GltfFile& file, const PlacedNode& placed) {
  const Json& instancing = instancing_of(placed);
  if (instancing.empty()) return {placed.transform};
  const size_t count = count_instances(file, placed);
  const auto read = [&]<size_t Width>(const char* name, std::array<float, Width> fallback) {
    std::vector attribute(count, fallback);
    if (!instancing.contains(name)) return attribute;
    const std::vector<double> values = file.read(instancing[name], Width);
    if (values.size() != count * Width)
      throw Error("it is damaged: its instances differ in number");
    for (size_t i = 0; i < values.size(); ++i)
      attribute[i / Width][i % Width] = static_cast<float>(values[i]);
    return attribute;
  };
  const auto translations = read("TRANSLATION", std::array{0.F, 0.F, 0.F});
  const auto rotations = read("ROTATION", std::array{0.F, 0.F, 0.F, 1.F});
  const auto scales = read("SCALE", std::array{1.F, 1.F, 1.F});
  std::vector<Transform> transforms;
  for (size_t i = 0; i < count; ++i)
    transforms.push_back(
        placed.transform.after(composed(translations[i], rotations[i], scales[i])));
  return transforms;
}

}  // namespace pointveil::io::gltf
