// Opens a mesh as a scan. Its vertices are the points, and a labelled copy keeps its faces.

#include "pointveil/io/format.h"
#include "pointveil/io/scan_file.h"

namespace pointveil::io {
namespace {

class MeshScan final : public ScanFile {
 public:
  MeshScan(const Geometry& mesh, const FieldOptions& options)
      : ScanFile(mesh.table(), options), triangles_(mesh.all_triangles) {
    facts_.is_mesh = mesh.is_mesh();
  }

  std::vector<std::string> write(const Path& out, const PointLabels& labelling) const override {
    return write_labelled(table_, column_map_, labelling, out, triangles_);
  }

 private:
  Tensor triangles_;
};

}  // namespace

std::unique_ptr<ScanFile> open_mesh_scan(const Path& path, const FieldOptions& options) {
  return std::make_unique<MeshScan>(read_mesh(path), options);
}

}  // namespace pointveil::io
