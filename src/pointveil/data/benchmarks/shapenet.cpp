// ShapeNet55 as Point-BERT distributes it, and ShapeNetPart with or without normals.

#include "pointveil/core/json.h"
#include "pointveil/core/text.h"
#include "pointveil/data/benchmarks/common.h"
#include "pointveil/data/labels/label_files.h"

namespace pointveil::data {
namespace {

const std::map<std::string, std::string>& synsets() {
  static const std::map<std::string, std::string> names{
      {"02691156", "airplane"},   {"02747177", "trash bin"},    {"02773838", "bag"},
      {"02801938", "basket"},     {"02808440", "bathtub"},      {"02818832", "bed"},
      {"02828884", "bench"},      {"02843684", "birdhouse"},    {"02871439", "bookshelf"},
      {"02876657", "bottle"},     {"02880940", "bowl"},         {"02924116", "bus"},
      {"02933112", "cabinet"},    {"02942699", "camera"},       {"02946921", "can"},
      {"02954340", "cap"},        {"02958343", "car"},          {"02992529", "cellphone"},
      {"03001627", "chair"},      {"03046257", "clock"},        {"03085013", "keyboard"},
      {"03207941", "dishwasher"}, {"03211117", "display"},      {"03261776", "earphone"},
      {"03325088", "faucet"},     {"03337140", "file cabinet"}, {"03467517", "guitar"},
      {"03513137", "helmet"},     {"03593526", "jar"},          {"03624134", "knife"},
      {"03636649", "lamp"},       {"03642806", "laptop"},       {"03691459", "loudspeaker"},
      {"03710193", "mailbox"},    {"03759954", "microphone"},   {"03761084", "microwave"},
      {"03790512", "motorbike"},  {"03797390", "mug"},          {"03928116", "piano"},
      {"03938244", "pillow"},     {"03948459", "pistol"},       {"03991062", "flowerpot"},
      {"04004475", "printer"},    {"04074963", "remote"},       {"04090263", "rifle"},
      {"04099429", "rocket"},     {"04225987", "skateboard"},   {"04256520", "sofa"},
      {"04330267", "stove"},      {"04379243", "table"},        {"04401088", "telephone"},
      {"04460130", "tower"},      {"04468005", "train"},        {"04530566", "watercraft"},
      {"04554684", "washer"}};
  return names;
}

constexpr const char* kCategories = "synsetoffset2category.txt";

io::Table read_with_normals(const FileRecord& entry, const io::FieldOptions& /*options*/) {
  return io::read_table(entry.path, {{"x", "y", "z", "nx", "ny", "nz", "part"}});
}

/// The edition without normals numbers parts from 1 in each category; the benchmark has 0 to 49.
io::Table read_with_seg_file(const FileRecord& entry, const io::FieldOptions& /*options*/) {
  static const std::map<std::string, int32_t> first_parts{
      {"02691156", 0},  {"02773838", 4},  {"02954340", 6},  {"02958343", 8},
      {"03001627", 12}, {"03261776", 16}, {"03467517", 19}, {"03624134", 22},
      {"03636649", 24}, {"03642806", 28}, {"03790512", 30}, {"03797390", 36},
      {"03948459", 38}, {"04099429", 41}, {"04225987", 44}, {"04379243", 47}};
  io::Table points = io::read_table(entry.path, {});
  if (entry.extra_files.empty()) return points;
  const auto first = first_parts.find(ancestor_name(entry.path, 2));
  if (first == first_parts.end()) throw Error("its folder is not one of the 16 categories");
  std::vector<int32_t> parts;
  for (const std::string& line : read_lines(entry.extra_files[0])) {
    const int part = number_in<uint8_t>(line).value_or(0);
    if (part == 0)
      throw Error("{} has {} where a part number from 1 is expected", entry.extra_files[0].string(),
                  excerpt(line));
    parts.push_back(first->second + part - 1);
  }
  return with_labels(points, parts);
}

std::vector<std::string> names_in_json(const Path& path) {
  const Json names = Json::parse(MappedFile(path).bytes(), nullptr, /*allow_exceptions=*/false);
  if (!names.is_array() || !std::ranges::all_of(names, &Json::is_string))
    throw Error("{} is not a JSON list of names", path.string());
  std::vector<std::string> ids;
  for (const Path name : names.get<std::vector<std::string>>())  // "shape_data/<synset>/<id>"
    ids.push_back(name.parent_path().filename().string() + "-" + name.filename().string());
  return ids;
}

}  // namespace

DatasetIndex list_shapenet55(const Download& download) {
  DatasetIndex index = cad_index("ShapeNet55");
  index.entries = glob_files(download, "shapenet_pc/*.npy");
  if (index.entries.empty()) return index;

  for (const auto& entry : synsets()) index.classes.emplace(index.classes.size(), entry.second);
  for (FileRecord& entry : index.entries) {
    const std::string synset = entry.name.substr(0, entry.name.find('-'));
    entry.folder = find_or(synsets(), synset, synset);
  }
  const Path folder = ancestor(index.entries[0].path, 2) / "ShapeNet-55";
  SplitLists(folder, "{}.txt", {Split::kTrain, Split::kTest}).apply(download.source, index);
  return index;
}

DatasetIndex list_shapenet_part(const Download& download) {
  DatasetIndex index = cad_index("ShapeNetPart");
  const auto files_at_depth = [&](const char* pattern, int depth) {
    return glob_files(download, pattern, [&](const Path& path) {
      return synsets().contains(ancestor_name(path, depth)) &&
             exists(ancestor(path, depth + 1) / kCategories);
    });
  };
  index.entries = files_at_depth("*.txt", 1);
  const bool has_normals = !index.entries.empty();
  const int depth = has_normals ? 1 : 2;
  if (!has_normals) index.entries = files_at_depth("*.pts", depth);
  if (index.entries.empty()) return index;

  const Path root = ancestor(index.entries[0].path, depth + 1);
  std::map<std::string, std::string> categories;
  for (const std::string& line : read_lines(root / kCategories)) {  // a name, and then a synset
    const std::string name = line.substr(0, line.find_first_of(" \t"));
    categories[line.substr(line.find_last_of(" \t") + 1)] =
        index.classes[std::ssize(index.classes)] = name;
  }
  for (FileRecord& entry : index.entries) {
    const Path parts = ancestor(entry.path, 2) / "points_label" / (entry.name + ".seg");
    if (!has_normals && exists(parts)) entry.extra_files = {parts};
    entry.folder = categories[ancestor_name(entry.path, depth)];
    entry.name = ancestor_name(entry.path, depth) + "-" + entry.name;
    entry.read_table = has_normals ? read_with_normals : read_with_seg_file;
  }
  SplitLists lists;  // the benchmark trains on its validation split too
  for (const auto& [name, split] :
       {std::pair("train", Split::kTrain), {"val", Split::kTrain}, {"test", Split::kTest}}) {
    const Path list = root / "train_test_split" / fmt::format("shuffled_{}_file_list.json", name);
    if (exists(list)) lists.add(list, split, names_in_json(list));
  }
  lists.apply(download.source, index);
  return index;
}

}  // namespace pointveil::data
