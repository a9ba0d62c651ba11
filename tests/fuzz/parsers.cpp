// The libFuzzer entry point for our own parsers. POINTVEIL_PARSER selects one: see tools/fuzz.sh.

#include "pointveil/data/labels/class_names.h"
#include "pointveil/io/arrays/columns.h"
#include "pointveil/io/arrays/mat.h"
#include "pointveil/io/arrays/npy.h"
#include "pointveil/io/arrays/pickle.h"
#include "pointveil/io/boxes/box_text.h"
#include "pointveil/io/boxes/kitti_label.h"
#include "pointveil/io/readers.h"
#include "pointveil/io/scan_file.h"

namespace pointveil::test {
namespace {

using Parser = std::function<void(std::string_view)>;

/// Checks that a table yields as many rows as it states, each with a value for every column.
void read_all(const io::Table& table) {
  int64_t rows = 0;
  table.for_each([&](const io::Row& row) {
    if (row.values.size() != table.columns.size()) std::abort();
    ++rows;
  });
  if (rows != table.rows) std::abort();
  io::ScanFile(table, {}).read([](auto) {});
}

Parser table_parser(io::Table (*read)(std::string_view, const io::FieldOptions&)) {
  return [read](std::string_view bytes) { read_all(read(bytes, {})); };
}

Parser mesh_parser(io::Geometry (*parse)(std::string_view)) {
  return [parse](std::string_view bytes) {
    const io::Geometry mesh = parse(bytes);
    if (mesh.is_mesh() && mesh.triangles.ge(mesh.cloud.size()).any().item<bool>()) std::abort();
  };
}

void read_npy(std::string_view bytes) {
  const io::Arrays arrays = io::parse_npy(bytes);
  for (const auto& entry : arrays) entry.second.values();
  read_all(io::table_of(arrays, {}));
}

void read_pickle(std::string_view bytes) {
  const io::Pickle pickle(bytes);
  std::vector values{&pickle.root()};
  for (size_t i = 0; i < std::min<size_t>(values.size(), 100); ++i) {
    if (values[i]->kind == io::PickleValue::Kind::kArray) values[i]->numbers().values();
    if (values[i]->kind == io::PickleValue::Kind::kTexts) values[i]->texts();
    values.insert(values.end(), values[i]->items.begin(), values[i]->items.end());
  }
  pickle.root().entries();
}

/// Runs two parsers of one format. The second runs even if the first refuses the input.
Parser both(const Parser& first, const Parser& second) {
  return [=](std::string_view bytes) {
    try {
      first(bytes);
    } catch (const Error&) {
      second(bytes);
      return;
    }
    second(bytes);
  };
}

const Parser& chosen_parser() {
  static const std::map<std::string, Parser> parsers{
      {"text", both(table_parser(io::read_text), table_parser(io::read_pts))},
      {"ply", both(mesh_parser(io::parse_ply), table_parser(io::read_ply))},
      {"pcd", table_parser(io::read_pcd)},
      {"ptx", table_parser(io::read_ptx)},
      {"las", table_parser(io::read_las)},
      {"bin", table_parser(io::read_kitti)},
      {"off", mesh_parser(io::parse_off)},
      {"obj", mesh_parser(io::parse_obj)},
      {"stl", mesh_parser(io::parse_stl)},
      {"glb", mesh_parser(io::parse_glb)},
      {"npy", read_npy},
      {"pickle", read_pickle},
      {"mat", [](std::string_view bytes) { read_all(io::table_of(io::parse_mat(bytes), {})); }},
      {"boxes", both(io::parse_boxes,
                     both(io::Camera::parse,
                          [](std::string_view bytes) { io::KittiLabel::parse(bytes, {}); }))},
      {"names", [](std::string_view bytes) { data::parse_class_names(bytes); }}};
  const char* name = std::getenv("POINTVEIL_PARSER");
  return parsers.at(name == nullptr ? "text" : name);
}

}  // namespace
}  // namespace pointveil::test

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const auto& parse = pointveil::test::chosen_parser();
  try {
    parse({data, size});
    return 0;
  } catch (const pointveil::Error&) {
    return 0;  // Refusing is fine. Any other exception is a bug, and ends the run.
  }
}
