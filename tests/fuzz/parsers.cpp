// libFuzzer's way into each of our own parsers. POINTVEIL_PARSER names one: see tools/fuzz.sh.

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

/// A table must give as many rows as it counts, each as wide as it is.
void read_all(const io::Table& table) {
  int64_t rows = 0;
  table.for_each([&](const io::Row& row) {
    if (row.values.size() != table.columns.size()) std::abort();
    ++rows;
  });
  if (rows != table.rows) std::abort();
  io::ScanFile(table, {}).read([](auto) {});
}

Parser of_table(io::Table (*read)(std::string_view, const io::FieldOptions&)) {
  return [read](std::string_view bytes) { read_all(read(bytes, {})); };
}

Parser of_mesh(io::Geometry (*parse)(std::string_view)) {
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
    if (values[i]->kind == io::Pickled::Kind::kArray) values[i]->numbers().values();
    if (values[i]->kind == io::Pickled::Kind::kTexts) values[i]->texts();
    values.insert(values.end(), values[i]->items.begin(), values[i]->items.end());
  }
  pickle.root().entries();
}

/// Two parsers of one format, of which the second runs even if the first refuses.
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
      {"text", both(of_table(io::read_text), of_table(io::read_pts))},
      {"ply", both(of_mesh(io::parse_ply), of_table(io::read_ply))},
      {"pcd", of_table(io::read_pcd)},
      {"ptx", of_table(io::read_ptx)},
      {"las", of_table(io::read_las)},
      {"bin", of_table(io::read_kitti)},
      {"off", of_mesh(io::parse_off)},
      {"obj", of_mesh(io::parse_obj)},
      {"stl", of_mesh(io::parse_stl)},
      {"glb", of_mesh(io::parse_glb)},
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
    return 0;  // a refusal is right. Any other exception is a fault, and ends the run
  }
}
