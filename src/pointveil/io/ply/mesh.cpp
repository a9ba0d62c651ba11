#include "pointveil/io/ply/rows.h"
#include "pointveil/io/readers.h"

namespace pointveil::io {

Geometry parse_ply(std::string_view bytes) {
  const PlyRows ply(bytes);
  Geometry::check_size(ply.vertex().count);
  GeometryBuilder mesh;
  std::vector<std::pair<size_t, std::vector<double>*>> fields;
  for (size_t index = 0; const PlyProperty& property : ply.vertex().properties) {
    const std::string& name = property.name;
    if (ply.property_index(name) == index && name != "x" && name != "y" && name != "z") {
      fields.emplace_back(index, &mesh.field(name));
    }
    ++index;
  }
  ply.for_each([&](const PlyElement& element, const PlyRow& row) {
    if (&element == &ply.vertex()) {
      mesh.add_point(ply.position(row));
      for (const auto& [index, field] : fields) field->push_back(row.scalars[index]);
    } else if (element.name == "tristrips") {
      throw Error("triangle strips are not supported: export it with faces");
    } else {
      mesh.add_face(row.corners);
    }
  });
  return std::move(mesh).finish();
}

}  // namespace pointveil::io
