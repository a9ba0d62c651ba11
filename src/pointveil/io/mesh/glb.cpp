// GLB, through Assimp: every instance of every mesh, where its node puts it.

#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/IOSystem.hpp>
#include <assimp/Importer.hpp>

#include "pointveil/core/files.h"
#include "pointveil/core/text.h"
#include "pointveil/io/bytes.h"
#include "pointveil/io/child_process.h"
#include "pointveil/io/readers.h"

namespace pointveil::io {
namespace {

/// A file may name others, anywhere on the disk. None is opened.
class NoFiles final : public Assimp::IOSystem {
 public:
  bool Exists(const char* /*name*/) const override { return false; }
  char getOsSeparator() const override { return '/'; }
  Assimp::IOStream* Open(const char* /*name*/, const char* /*mode*/) override { return nullptr; }
  void Close(Assimp::IOStream* /*stream*/) override {}
};

using Transform = aiMatrix4x4t<double>;
using Instance = std::pair<const aiMesh*, Transform>;

std::vector<Instance> instances_in(const aiScene& scene) {
  std::vector<Instance> instances;
  std::vector<std::pair<const aiNode*, Transform>> pending{{scene.mRootNode, {}}};
  int64_t size = 0;
  while (!pending.empty()) {
    const auto [node, above] = pending.back();
    pending.pop_back();
    const Transform placed = above * Transform(node->mTransformation);
    for (const unsigned index : std::span(node->mMeshes, node->mNumMeshes)) {
      const aiMesh* mesh = instances.emplace_back(scene.mMeshes[index], placed).first;
      Geometry::check_size(size += std::max(mesh->mNumVertices, mesh->mNumFaces / 2));
    }
    for (unsigned i = node->mNumChildren; i-- > 0;)
      pending.emplace_back(node->mChildren[i], placed);
  }
  return instances;
}

/// Sends the vertices, and then the triangles.
void decode_glb(std::string_view bytes, const ChildProcess::Send& send) {
  Assimp::Importer importer;
  importer.SetIOHandler(new NoFiles);  // which the importer then owns
  const aiScene* scene = importer.ReadFileFromMemory(
      bytes.data(), bytes.size(), aiProcess_Triangulate | aiProcess_ValidateDataStructure, "glb");
  if (scene == nullptr)
    throw Error("it is damaged, or needs other files: {:?}",
                std::string(importer.GetErrorString()).substr(0, 200));

  std::vector<Vec3> points;
  std::vector<int64_t> corners;
  for (const auto& [mesh, placed] : instances_in(*scene)) {
    for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) {
      if (face.mNumIndices != 3) continue;
      for (const unsigned corner : std::span(face.mIndices, 3))
        corners.push_back(std::ssize(points) + corner);
    }
    for (const aiVector3D& vertex : std::span(mesh->mVertices, mesh->mNumVertices)) {
      const auto point = placed * aiVector3t<double>(vertex.x, vertex.y, vertex.z);
      points.push_back({point.x, point.y, point.z});
    }
  }
  send(bytes_of(points));
  send(bytes_of(corners));
}

}  // namespace

Geometry parse_glb(std::string_view bytes) {
  if (!bytes.starts_with("glTF")) throw Error("it is not GLB: it lacks that signature");
  part(bytes, 0, get<uint32_t>(bytes, 8));
  const ChildProcess decoder(bytes.size(), [&](const auto& send) { decode_glb(bytes, send); });
  GeometryBuilder mesh;
  for (const Vec3& point : values_in<Vec3>(decoder.receive())) mesh.add_point(point);
  if (mesh.points() == 0) throw Error("its scene has no mesh");
  const auto corners = values_in<int64_t>(decoder.receive());
  for (size_t at = 0; at + 3 <= corners.size(); at += 3)
    mesh.add_face(std::span(corners).subspan(at, 3));
  return std::move(mesh).finish();
}

}  // namespace pointveil::io
