#pragma once

#include "pointveil/core/point_cloud.h"
#include "pointveil/io/glb/gltf_file.h"

// Where the nodes of a glTF scene put their meshes.

namespace pointveil::io::gltf {

using Json = GltfFile::Json;

/// An affine map, as the top three rows of its matrix.
struct Transform {
  std::array<std::array<double, 4>, 3> rows{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

  /// `weight` is 1 for a point, and 0 for a direction.
  Vec3 apply(const Vec3& v, double weight = 1) const;
  Transform after(const Transform& first) const;
};

struct PlacedNode {
  const Json* node;
  Transform transform;
};

/// The nodes of the scene that have a mesh, depth first.
std::vector<PlacedNode> mesh_nodes(const GltfFile& file);

/// A node has its mesh once, unless EXT_mesh_gpu_instancing places copies of it.
int64_t count_copies(const GltfFile& file, const PlacedNode& placed);

/// One for each copy.
std::vector<Transform> transforms_of(GltfFile& file, const PlacedNode& placed);

}  // namespace pointveil::io::gltf
