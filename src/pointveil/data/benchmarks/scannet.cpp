// ScanNet v2, raw and as VoteNet exports it.

#include "pointveil/core/text.h"
#include "pointveil/data/benchmarks/common.h"
#include "pointveil/data/benchmarks/scannet_objects.h"
#include "pointveil/data/index/split_lists.h"
#include "pointveil/data/labels/label_files.h"
#include "pointveil/io/format.h"
#include "pointveil/io/labelling.h"

namespace pointveil::data {
namespace {

constexpr std::string_view kMeshEnding = "_vh_clean_2.ply";
constexpr std::string_view kVerticesEnding = "_vert.npy";

/// A file or folder that comes apart from the scans, in the places where people put it.
std::optional<Path> near(const Path& scene, const std::string& name) {
  for (int levels = 1; levels <= 3; ++levels) {
    for (const char* folder : {"", "meta_data", "tasks", "Tasks/Benchmark", "splits"}) {
      if (Path path = above(scene, levels) / folder / name; exists(path)) return path;
    }
  }
  return std::nullopt;
}

/// The official lists are not in the download. They keep each room's scans together.
Split official_split(const std::string& scene) {
  constexpr int kFirstTestRoom = 707;
  constexpr auto kValidationRooms = std::to_array(
      {11,  15,  19,  25,  30,  46,  50,  63,  64,  77,  81,  84,  86,  88,  95,  100, 131, 139,
       144, 146, 149, 153, 164, 169, 187, 193, 196, 203, 207, 208, 217, 221, 222, 231, 246, 249,
       251, 256, 257, 277, 278, 300, 304, 307, 314, 316, 328, 329, 334, 338, 342, 343, 351, 353,
       354, 355, 356, 357, 377, 378, 382, 389, 406, 412, 414, 423, 426, 427, 430, 432, 435, 441,
       458, 461, 462, 474, 488, 490, 494, 496, 500, 518, 527, 535, 549, 550, 552, 553, 558, 559,
       565, 568, 574, 575, 578, 580, 583, 591, 593, 595, 598, 599, 606, 607, 608, 609, 616, 618,
       621, 629, 633, 643, 644, 645, 647, 648, 651, 652, 653, 655, 658, 660, 663, 664, 665, 670,
       671, 678, 684, 685, 686, 689, 690, 693, 695, 696, 697, 699, 700, 701, 702, 704});
  const std::optional<int> room =
      scene.starts_with("scene") ? number_in<int>(scene.substr(5, 4)) : std::nullopt;
  if (!room) return Split::kNone;
  if (*room >= kFirstTestRoom) return Split::kTest;
  return std::ranges::binary_search(kValidationRooms, *room) ? Split::kVal : Split::kTrain;
}

DatasetIndex scenes_ending_in(std::string_view ending, const std::string& layout,
                              const Download& download) {
  DatasetIndex index{
      .layout = layout, .kind = DatasetIndex::Kind::kScenes, .classes = scannet_classes()};
  index.entries = files_where(download, ending, [](const Path& path) {
    return path.filename().string().starts_with("scene");
  });
  if (index.entries.empty()) return index;
  for (FileRecord& entry : index.entries) {
    entry.name = entry.path.filename().string();
    entry.name.resize(entry.name.size() - ending.size());
  }
  const Path& first = index.entries[0].path;
  index.label_lists = scannet_tasks_near(first);
  // The user's own train and test folders go before the official split.
  if (std::ranges::any_of(index.entries,
                          [](const FileRecord& entry) { return entry.split != Split::kNone; }))
    return index;
  for (FileRecord& entry : index.entries) entry.split = official_split(entry.name);
  if (!near(first, "scannetv2_train.txt") || !near(first, "scannetv2_val.txt")) return index;

  SplitLists lists;
  for (const Split split : {Split::kTrain, Split::kVal, Split::kTest}) {
    if (const auto list = near(first, fmt::format("scannetv2_{}.txt", name_of(split))))
      lists.add(*list, split);
  }
  lists.apply(download.source, index);
  return index;
}

/// Every id but those of the twenty classes is unlabelled.
io::Table with_ids(const FileRecord& entry, const io::Table& points, std::vector<int32_t> ids) {
  if (entry.classes) return with_labels(points, std::move(ids));
  std::ranges::replace_if(
      ids, [](int32_t id) { return !scannet_classes().contains(id); }, io::kNoCode);
  return with_labels(points, std::move(ids));
}

std::vector<int32_t> ids_in_mesh(const Path& path) {
  return about(path, [&] {
    const io::Table table = io::read_table(path, {});
    const size_t label = io::ColumnMap::of(table, {.label_field = "label"}).label.value_or(0);
    std::vector<int32_t> ids;
    table.for_each([&](const io::Row& row) { ids.push_back(io::as_code(row.values[label])); });
    return ids;
  });
}

io::Table read_raw(const FileRecord& entry, const io::FieldOptions& choice) {
  io::Table points = io::read_table(entry.path, {});
  const std::vector<Path>& more = entry.more;
  if (more.empty() || choice.ignore_labels) return points;
  return with_ids(
      entry, points,
      more.size() == 1 ? ids_in_mesh(more[0]) : ScanNetObjects::read(more).id_of_each_vertex());
}

/// For detection: the label of each point is the row of its box.
io::Table read_raw_owners(const FileRecord& entry, const io::FieldOptions& choice) {
  const io::Table points = io::read_table(entry.path, {});
  return choice.ignore_labels
             ? points
             : with_labels(points, ScanNetObjects::read(entry.more).for_detection().owners);
}

/// Boxes are not shipped, but derived from the objects' aligned vertices.
AnnotationSource raw_annotation(const FileRecord& entry, bool has_objects) {
  const Path about_scan = entry.path.parent_path() / (entry.name + ".txt");
  return {.read =
              [mesh = entry.path, files = entry.more, about_scan](bool with_objects) {
                Annotation found{.alignment = scannet_alignment(about_scan)};
                if (with_objects)
                  found.objects =
                      ScanNetObjects::read(files).for_detection().boxes(mesh, *found.alignment);
                return found;
              },
          .files = {about_scan},
          .has_objects = has_objects,
          .has_owners = has_objects};
}

std::vector<Object> exported_objects(const Path& npy) {
  return objects_in(npy, 7, [](std::span<const double> v) {
    const auto size = [&](size_t place) { return v[place] == 0 ? 1e-3 : v[place]; };
    return Object{{{v[0], v[1], v[2]}, {size(3), size(4), size(5)}},
                  std::to_string(io::as_code(v[6]))};
  });
}

/// The export does not say which box is whose, and thinning may have lost an instance. Each takes
/// the smallest box of its class that holds all its points.
std::vector<int32_t> exported_owners(const FileRecord& entry) {
  const Tensor ids = at::tensor(codes_in(entry.more.at(0)));
  const Tensor instances = at::tensor(codes_in(entry.more.at(1)));
  const std::vector<Object> objects = exported_objects(entry.more.at(2));
  const Tensor vertices = io::read_array(entry.path).values();
  if (vertices.dim() != 2 || vertices.size(1) < 3)
    throw Error("its vertices must be one array with x, y and z in each row, not records");
  if (ids.size(0) != vertices.size(0) || instances.size(0) != vertices.size(0))
    throw Error("it has {} points, and there are {} and {} labels for them", vertices.size(0),
                ids.size(0), instances.size(0));

  std::vector<int32_t> owners(instances.size(0), -1);
  const Tensor numbers = std::get<0>(at::_unique(instances.masked_select(instances > 0)));
  for (const int32_t number : elements<int32_t>(numbers)) {
    const Tensor rows = (instances == number).nonzero().flatten();
    const Bounds extent = Bounds::of(gather_rows(vertices.slice(1, 0, 3), rows).contiguous());
    const std::string label = std::to_string(ids[rows[0]].item<int32_t>());
    double least = INFINITY;
    for (int32_t row = 0; row < std::ssize(objects); ++row) {
      Box box = objects[row].box;
      for (double& side : box.size) side += 1e-3;
      const double volume = box.size[0] * box.size[1] * box.size[2];
      if (objects[row].label != label || volume >= least || !box.interior()(extent.min) ||
          !box.interior()(extent.max))
        continue;
      least = volume;
      for (const int64_t point : elements<int64_t>(rows)) owners[point] = row;
    }
  }
  return owners;
}

io::Table read_export(const FileRecord& entry, const io::FieldOptions& choice) {
  io::Table points = io::read_table(entry.path, {{"x", "y", "z", "red", "green", "blue"}});
  if (entry.more.empty() || choice.ignore_labels) return points;
  return entry.annotation.has_owners ? with_labels(points, exported_owners(entry))
                                     : with_ids(entry, points, codes_in(entry.more[0]));
}

}  // namespace

const ClassNames& scannet_classes() {
  static const ClassNames names{
      {1, "wall"},    {2, "floor"},      {3, "cabinet"},       {4, "bed"},
      {5, "chair"},   {6, "sofa"},       {7, "table"},         {8, "door"},
      {9, "window"},  {10, "bookshelf"}, {11, "picture"},      {12, "counter"},
      {14, "desk"},   {16, "curtain"},   {24, "refrigerator"}, {28, "shower curtain"},
      {33, "toilet"}, {34, "sink"},      {36, "bathtub"},      {39, "other furniture"}};
  return names;
}

Path scannet_tasks_near(const Path& scene) { return near(scene, "tasks").value_or(""); }

DatasetIndex list_scannet(const Download& download) {
  DatasetIndex index = scenes_ending_in(kMeshEnding, "ScanNet", download);
  for (FileRecord& entry : index.entries) {
    const auto beside = [&](const char* ending) {
      return entry.path.parent_path() / (entry.name + ending);
    };
    entry.read_table = read_raw;
    if (exists(beside("_vh_clean_2.labels.ply")) && !download.reading.boxes) {
      entry.more = {beside("_vh_clean_2.labels.ply")};
    } else if (exists(beside(".aggregation.json"))) {
      const std::string table = "scannetv2-labels.combined.tsv";
      entry.more = {beside("_vh_clean_2.0.010000.segs.json"), beside(".aggregation.json"),
                    near(entry.path, table).value_or(above(entry.path, 3) / table)};
    }
    if (!download.reading.boxes) continue;
    entry.annotation = raw_annotation(entry, !entry.more.empty());
    if (!entry.more.empty()) entry.read_table = read_raw_owners;
  }
  return index;
}

DatasetIndex list_scannet_of_votenet(const Download& download) {
  DatasetIndex index = scenes_ending_in(kVerticesEnding, "ScanNet from VoteNet", download);
  index.thinned = true;
  for (FileRecord& entry : index.entries) {
    entry.read_table = read_export;
    const auto beside = [&](const char* ending) {
      return entry.path.parent_path() / (entry.name + ending);
    };
    if (exists(beside("_sem_label.npy"))) entry.more = {beside("_sem_label.npy")};
    const Path boxes = beside("_bbox.npy");
    if (!exists(boxes)) continue;
    entry.annotation = AnnotationSource::of({boxes}, [boxes] { return exported_objects(boxes); });
    if (!download.reading.boxes) continue;
    entry.annotation.has_owners = !entry.more.empty() && exists(beside("_ins_label.npy"));
    if (entry.annotation.has_owners)
      entry.more.insert(entry.more.end(), {beside("_ins_label.npy"), boxes});
  }
  return index;
}

}  // namespace pointveil::data
