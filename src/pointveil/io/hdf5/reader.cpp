// Reads HDF5 through its decoder program: the numeric datasets in the root group.

#include "pointveil/io/arrays/hdf5.h"

#include "pointveil/core/json.h"
#include "pointveil/io/arrays/columns.h"
#include "pointveil/io/child_process.h"
#include "pointveil/io/geometry.h"

namespace pointveil::io {
namespace {

/// `check` is called with arrays that have only their shapes, before any value is decompressed.
Arrays unpack_hdf5(std::string_view bytes, void (*check)(const Arrays&)) {
  ChildProcess decoder("hdf5", bytes);
  const Json list = Json::parse(decoder.receive());
  Arrays arrays;
  for (const Json& dataset : list)
    arrays[dataset["name"]] = {{dataset["single"] == true ? at::kFloat : at::kDouble},
                               dataset["shape"]};
  check(arrays);

  decoder.send("values");
  for (const Json& dataset : list) {
    const auto values = std::make_shared<const std::string>(decoder.receive());
    Array& array = arrays[dataset["name"]];
    array = Array::dense(array.type, dataset["shape"], *values);
    array.owner = values;
  }
  return arrays;
}

}  // namespace

Arrays parse_hdf5(std::string_view bytes) {
  return unpack_hdf5(bytes, [](const Arrays& arrays) {
    for (const auto& [name, array] : arrays) {  // [shapes, points, columns] is never a scan
      if (array.shape.size() == 3 && array.shape[2] >= 3) Geometry::check_size(array.shape[1]);
    }
  });
}

Arrays parse_hdf5_shapes(std::string_view bytes) {
  return unpack_hdf5(bytes, [](const Arrays& arrays) {
    const Array* points = points_among(arrays);
    const std::vector<int64_t>& shape = (points ? points : array_named(arrays, {"x"}))->shape;
    if (!shape.empty()) Geometry::check_size(shape[shape.size() == 3 ? 1 : 0]);
  });
}

}  // namespace pointveil::io
