// ModelNet's editions: meshes, resampled text or its pickled cache, HDF5, and few-shot episodes.

#include <regex>

#include "pointveil/data/benchmarks/common.h"
#include "pointveil/data/objects/shape_file.h"
#include "pointveil/io/arrays/columns.h"
#include "pointveil/io/arrays/pickle.h"

namespace pointveil::data {
namespace {

ClassNames modelnet40_classes() {
  return numbered({"airplane", "bathtub", "bed",      "bench",      "bookshelf",  "bottle",
                   "bowl",     "car",     "chair",    "cone",       "cup",        "curtain",
                   "desk",     "door",    "dresser",  "flower_pot", "glass_box",  "guitar",
                   "keyboard", "lamp",    "laptop",   "mantel",     "monitor",    "night_stand",
                   "person",   "piano",   "plant",    "radio",      "range_hood", "sink",
                   "sofa",     "stairs",  "stool",    "table",      "tent",       "toilet",
                   "tv_stand", "vase",    "wardrobe", "xbox"});
}

/// Matches "night_stand/night_stand_0001", with `between` more folders between the two names.
bool is_named_by_class(const Path& path, int between = 0) {
  const std::string stem = path.stem().string();
  const size_t at = stem.rfind('_');
  return at != std::string::npos && stem.size() == at + 5 &&
         stem.substr(0, at) == ancestor_name(path, 1 + between);
}

/// `collect(root, add)` must call `add(points, label)` for each shape in the file's pickle.
template <typename Collect>
ShapeFile pickled_shapes(const Path& path, const Collect& collect) {
  const auto file = io::map_nonempty(path);
  const auto pickle = std::make_shared<const io::Pickle>(file->bytes());
  ShapeFile shapes{.is_stack = true};
  std::vector<io::Array> arrays;
  collect(pickle->root(), [&](const io::PickleValue& points, const io::PickleValue& label) {
    arrays.push_back(points.numbers());
    shapes.labels.push_back(static_cast<double>(label.whole()));
  });
  if (arrays.empty()) throw Error("it holds no shape");
  shapes.count = std::ssize(arrays);
  shapes.shape = [file, pickle, arrays](int64_t row) {
    file->release();
    return ShapeFile::FullShape{
        io::Geometry::of(io::table_of({{"", arrays.at(row)}}, {{"x", "y", "z"}}), {})};
  };
  return shapes;
}

ShapeFile read_modelnet_cache(const FileRecord& entry) {
  return pickled_shapes(entry.path, [](const io::PickleValue& root, const auto& add) {
    const auto& points = root.list(2)[0]->list();
    const auto& labels = root.list(2)[1]->list(points.size());
    for (size_t i = 0; i < points.size(); ++i) add(*points[i], *labels[i]);
  });
}

/// Each item of an episode holds the points, the label within the episode, and the ModelNet class.
ShapeFile read_episode(const FileRecord& entry) {
  return pickled_shapes(entry.path, [&](const io::PickleValue& root, const auto& add) {
    const io::PickleValue* items = root.entries()[std::string(name_of(entry.split))];
    if (items == nullptr) throw Error("it has no '{}'", name_of(entry.split));
    for (const io::PickleValue* item : items->list()) add(*item->list(3)[0], *item->list(3)[2]);
  });
}

io::Table read_modelnet_text(const FileRecord& entry, const io::FieldOptions& /*options*/) {
  return io::read_table(entry.path, {{"x", "y", "z"}});
}

/// Returns the .dat caches of one size: the last by name, which is the papers' 8192 points.
std::vector<FileRecord> caches_in(const Download& download) {
  static const std::regex pattern(R"(modelnet(40|10)_(train|test)_(\d+pts\w*)\.dat)");
  std::map<std::string, std::vector<FileRecord>> by_size;
  for (FileRecord& entry : glob_files(download, "*.dat")) {
    const std::string name = entry.path.filename().string();
    if (std::smatch parts; std::regex_match(name, parts, pattern)) {
      entry.split = parts[2] == "train" ? Split::kTrain : Split::kTest;
      entry.read_shapes = read_modelnet_cache;
      by_size[parts.str(1) + parts.str(3)].push_back(entry);
    }
  }
  return by_size.empty() ? std::vector<FileRecord>() : by_size.rbegin()->second;
}

}  // namespace

void recognise_modelnet_meshes(DatasetIndex& index) {
  const auto is_modelnet_mesh = [](const FileRecord& entry) {
    return entry.path.extension() == ".off" && is_named_by_class(entry.path, 1);
  };
  if (index.entries.empty() || !std::ranges::all_of(index.entries, is_modelnet_mesh)) return;
  for (FileRecord& entry : index.entries) entry.folder = ancestor_name(entry.path, 2);
  index.layout = "ModelNet meshes";
  index.orientation = "aligned";
  index.has_sizes = false;
}

DatasetIndex list_modelnet_text(const Download& download) {
  DatasetIndex index = cad_index("ModelNet text", modelnet40_classes());
  std::string subset;  // "modelnet40" or "modelnet10"; one folder has the lists of both
  index.entries = glob_files(download, "*.txt", [&](const Path& path) {
    if (!is_named_by_class(path)) return false;
    for (const std::string name : {"modelnet40", "modelnet10"}) {
      if (subset.empty() && exists(ancestor(path, 2) / (name + "_train.txt"))) subset = name;
    }
    return !subset.empty();
  });
  Path root;
  if (index.entries.empty()) {
    index.layout = "ModelNet cache";
    index.entries = caches_in(download);
    if (index.entries.empty()) return index;
    root = ancestor(index.entries[0].path);
    subset = index.entries[0].name.substr(0, index.entries[0].name.find('_'));
    if (subset == "modelnet10") {
      index.classes = numbered({"bathtub", "bed", "chair", "desk", "dresser", "monitor",
                                "night_stand", "sofa", "table", "toilet"});
    }
  } else {
    root = ancestor(index.entries[0].path, 2);
    for (FileRecord& entry : index.entries) {
      entry.folder = ancestor_name(entry.path);
      entry.read_table = read_modelnet_text;
    }
    SplitLists(root, subset + "_{}.txt", {Split::kTrain, Split::kTest})
        .apply(download.source, index);
  }
  if (const Path names = root / (subset + "_shape_names.txt"); exists(names))
    index.classes = numbered(read_lines(names));
  return index;
}

DatasetIndex list_modelnet_hdf5(const Download& download) {
  DatasetIndex index = cad_index("ModelNet HDF5", modelnet40_classes());
  index.entries = glob_files(download, "ply_data_t*.h5", [](const Path& path) {
    // PointNet's edition of ShapeNetPart has files of the same names.
    return !exists(ancestor(path) / "all_object_categories.txt") &&
           !exists(ancestor(path) / "ply_data_val0.h5");
  });
  if (index.entries.empty()) return index;
  for (FileRecord& entry : index.entries)
    entry.split = entry.name.starts_with("ply_data_train") ? Split::kTrain : Split::kTest;
  if (const Path names = ancestor(index.entries[0].path) / "shape_names.txt"; exists(names))
    index.classes = numbered(read_lines(names));
  return index;
}

std::string episode_name(int64_t ways, int64_t shots, int64_t number) {
  return fmt::format("{}way_{}shot/{}", ways, shots, number);
}

DatasetIndex list_modelnet_episodes(const Download& download) {
  static const std::regex pattern(R"((\d{1,4})way_?(\d{1,4})shot/(\d{1,4}))");
  DatasetIndex index = cad_index(kEpisodesLayout, modelnet40_classes());
  for (FileRecord& entry : glob_files(download, "*.pkl")) {
    const std::string tail = ancestor_name(entry.path) + "/" + entry.name;
    std::smatch parts;
    if (!std::regex_match(tail, parts, pattern)) continue;
    entry.name = episode_name(std::stoi(parts[1]), std::stoi(parts[2]), std::stoi(parts[3]));
    entry.read_shapes = read_episode;
    for (const Split split : {Split::kTrain, Split::kTest})
      index.entries.emplace_back(entry).split = split;
  }
  return index;
}

}  // namespace pointveil::data
