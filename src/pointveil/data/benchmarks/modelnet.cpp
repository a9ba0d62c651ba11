// ModelNet's editions: meshes, resampled text or its pickled cache, HDF5, and few-shot episodes.

#include <regex>

#include "pointveil/data/benchmarks/common.h"
#include "pointveil/data/index/split_lists.h"
#include "pointveil/data/objects/shape_file.h"
#include "pointveil/io/arrays/columns.h"
#include "pointveil/io/arrays/pickle.h"
#include "pointveil/io/format.h"

namespace pointveil::data {
namespace {

DatasetIndex edition(std::string_view name) {
  return {.layout = std::string(name),
          .kind = DatasetIndex::Kind::kShapes,
          .classes =
              counted({"airplane", "bathtub", "bed",      "bench",      "bookshelf",  "bottle",
                       "bowl",     "car",     "chair",    "cone",       "cup",        "curtain",
                       "desk",     "door",    "dresser",  "flower_pot", "glass_box",  "guitar",
                       "keyboard", "lamp",    "laptop",   "mantel",     "monitor",    "night_stand",
                       "person",   "piano",   "plant",    "radio",      "range_hood", "sink",
                       "sofa",     "stairs",  "stool",    "table",      "tent",       "toilet",
                       "tv_stand", "vase",    "wardrobe", "xbox"}),
          .orientation = "aligned",
          .has_sizes = false};
}

/// "night_stand/night_stand_0001", with so many folders between the two.
bool is_named_by_class(const Path& path, int between = 0) {
  const std::string stem = path.stem().string();
  const size_t at = stem.rfind('_');
  return at != std::string::npos && stem.size() == at + 5 &&
         stem.substr(0, at) == name_above(path, 1 + between);
}

/// `collect` finds each shape's points and class in the file's pickle.
template <typename Collect>
ShapeFile pickled_shapes(const Path& path, const Collect& collect) {
  const auto file = io::map_nonempty(path);
  const auto pickle = std::make_shared<const io::Pickle>(file->bytes());
  ShapeFile shapes{.is_stack = true};
  std::vector<io::Array> arrays;
  collect(pickle->root(), [&](const io::Pickled& points, const io::Pickled& label) {
    arrays.push_back(points.numbers());
    shapes.labels.push_back(static_cast<double>(label.whole()));
  });
  if (arrays.empty()) throw Error("it holds no shape");
  shapes.count = std::ssize(arrays);
  shapes.shape = [file, pickle, arrays](int64_t row) {
    file->release();
    return ShapeFile::Whole{
        io::Geometry::of(io::table_of({{"", arrays.at(row)}}, {{"x", "y", "z"}}), {})};
  };
  return shapes;
}

ShapeFile read_cache(const FileRecord& entry) {
  return pickled_shapes(entry.path, [](const io::Pickled& root, const auto& add) {
    const auto& points = root.list(2)[0]->list();
    const auto& labels = root.list(2)[1]->list(points.size());
    for (size_t i = 0; i < points.size(); ++i) add(*points[i], *labels[i]);
  });
}

/// An item is the points, the episode's own label, and the class.
ShapeFile read_episode(const FileRecord& entry) {
  return pickled_shapes(entry.path, [&](const io::Pickled& root, const auto& add) {
    const io::Pickled* items = root.entries()[std::string(name_of(entry.split))];
    if (items == nullptr) throw Error("it has no '{}'", name_of(entry.split));
    for (const io::Pickled* item : items->list()) add(*item->list(3)[0], *item->list(3)[2]);
  });
}

io::Table read_text(const FileRecord& entry, const io::FieldOptions& /*choice*/) {
  return io::read_table(entry.path, {{"x", "y", "z"}});
}

/// Of the caches in a folder, those of one size: the papers', if they are there.
std::vector<FileRecord> caches_in(const Download& download) {
  static const std::regex pattern(R"(modelnet(40|10)_(train|test)_(\d+pts\w*)\.dat)");
  std::map<std::string, std::vector<FileRecord>> kinds;
  for (FileRecord& entry : files_where(download, ".dat", [](const Path&) { return true; })) {
    const std::string name = entry.path.filename().string();
    if (std::smatch parts; std::regex_match(name, parts, pattern)) {
      entry.split = parts[2] == "train" ? Split::kTrain : Split::kTest;
      entry.read_shapes = read_cache;
      kinds[parts.str(1) + parts.str(3)].push_back(entry);
    }
  }
  return kinds.empty() ? std::vector<FileRecord>() : kinds.rbegin()->second;
}

}  // namespace

void recognise_modelnet_meshes(DatasetIndex& index) {
  const auto is_theirs = [](const FileRecord& entry) {
    return entry.path.extension() == ".off" && is_named_by_class(entry.path, 1);
  };
  if (index.entries.empty() || !std::ranges::all_of(index.entries, is_theirs)) return;
  for (FileRecord& entry : index.entries) entry.folder = name_above(entry.path, 2);
  index.layout = "ModelNet meshes";
  index.orientation = "aligned";
  index.has_sizes = false;
}

DatasetIndex list_modelnet_text(const Download& download) {
  DatasetIndex index = edition("ModelNet text");
  std::string set;  // one folder has the lists of both
  index.entries = files_where(download, ".txt", [&](const Path& path) {
    if (!is_named_by_class(path)) return false;
    for (const std::string name : {"modelnet40", "modelnet10"}) {
      if (set.empty() && exists(above(path, 2) / (name + "_train.txt"))) set = name;
    }
    return !set.empty();
  });
  Path root;
  if (index.entries.empty()) {
    index.layout = "ModelNet cache";
    index.entries = caches_in(download);
    if (index.entries.empty()) return index;
    root = above(index.entries[0].path);
    set = index.entries[0].name.substr(0, index.entries[0].name.find('_'));
    if (set == "modelnet10") {
      index.classes = counted({"bathtub", "bed", "chair", "desk", "dresser", "monitor",
                               "night_stand", "sofa", "table", "toilet"});
    }
  } else {
    root = above(index.entries[0].path, 2);
    for (FileRecord& entry : index.entries) {
      entry.folder = name_above(entry.path);
      entry.read_table = read_text;
    }
    SplitLists lists;
    lists.add(root / (set + "_train.txt"), Split::kTrain);
    lists.add(root / (set + "_test.txt"), Split::kTest);
    lists.apply(download.source, index);
  }
  if (const Path names = root / (set + "_shape_names.txt"); exists(names))
    index.classes = counted(lines_of(names));
  for (FileRecord& entry : index.entries) entry.y_up = true;
  return index;
}

DatasetIndex list_modelnet_hdf5(const Download& download) {
  DatasetIndex index = edition("ModelNet HDF5");
  index.entries = files_where(download, ".h5", [](const Path& path) {
    // PointNet's edition of ShapeNetPart has files of the same names.
    return path.stem().string().starts_with("ply_data_t") &&
           !exists(above(path) / "all_object_categories.txt") &&
           !exists(above(path) / "ply_data_val0.h5");
  });
  if (index.entries.empty()) return index;
  for (FileRecord& entry : index.entries) {
    entry.split = entry.name.starts_with("ply_data_train") ? Split::kTrain : Split::kTest;
    entry.y_up = true;
  }
  if (const Path names = above(index.entries[0].path) / "shape_names.txt"; exists(names))
    index.classes = counted(lines_of(names));
  return index;
}

std::string episode_name(int64_t ways, int64_t shots, int64_t number) {
  return fmt::format("{}way_{}shot/{}", ways, shots, number);
}

DatasetIndex list_modelnet_episodes(const Download& download) {
  static const std::regex pattern(R"((\d{1,4})way_?(\d{1,4})shot/(\d{1,4}))");
  DatasetIndex index = edition(kEpisodesLayout);
  for (FileRecord& entry : files_where(download, ".pkl", [](const Path&) { return true; })) {
    const std::string place = name_above(entry.path) + "/" + entry.name;
    std::smatch parts;
    if (!std::regex_match(place, parts, pattern)) continue;
    entry.name = episode_name(std::stoi(parts[1]), std::stoi(parts[2]), std::stoi(parts[3]));
    entry.y_up = true;
    entry.read_shapes = read_episode;
    for (const Split split : {Split::kTrain, Split::kTest})
      index.entries.emplace_back(entry).split = split;
  }
  return index;
}

}  // namespace pointveil::data
