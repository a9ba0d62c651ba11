#pragma once

#include "pointveil/core/point_cloud.h"
#include "pointveil/io/glb/gltf_file.h"

// Computes the world transforms of the meshes in a glTF scene.

namespace pointveil::io::gltf {

using Json = GltfFile::Json;

/// An affine transform, as the top three rows of its 4 x 4 matrix.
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

/// Returns the scene's nodes that have a mesh, in depth-first order.
std::vector<PlacedNode> mesh_nodes(const GltfFile& file);

/// Returns the number of instances of a node's mesh: 1, unless EXT_mesh_gpu_instancing is used.
int64_t count_instances(const GltfFile& file, const PlacedNode& placed);

/// Returns the world transform of each instance.
std::vector<Transform> transforms_of(GltfFile& file, const PlacedNode& placed);

}  // namespace pointveil::io::gltf
