#include "pointveil/io/ply_writer.h"

namespace pointveil::io {

void write_labelled_ply(const Path& out, const Geometry& geometry, const Labelling& labelling) {
  const int64_t points = geometry.coordinates.size(0);
  std::string header = fmt::format(
      "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty double x\nproperty double "
      "y\n"
      "property double z\nproperty float confidence\nproperty int {}\n",
      points, labelling.field);
  const auto bytes = [](const Tensor& values) {
    return values.contiguous().view({values.size(0), -1}).view(at::kByte);
  };
  std::vector tables{at::cat({bytes(geometry.coordinates), bytes(at::tensor(labelling.confidence)),
                              bytes(at::tensor(labelling.codes))},
                             1)};
  if (geometry.is_mesh() && geometry.triangles.size(0) > 0) {
    const int64_t faces = geometry.triangles.size(0);
    header += fmt::format("element face {}\nproperty list uchar int vertex_indices\n", faces);
    const Tensor corners = gather_rows(geometry.finite_rows(), geometry.triangles).to(at::kInt);
    tables.push_back(at::cat({at::full({faces, 1}, 3, at::kByte), bytes(corners)}, 1));
  }
  AtomicFile file(out);
  file.write(header + "end_header\n");
  for (const Tensor& table : tables)
    file.write({static_cast<const char*>(table.data_ptr()), table.nbytes()});
  file.commit();
}

}  // namespace pointveil::io
