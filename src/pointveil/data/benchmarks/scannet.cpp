// ScanNet v2, raw and as VoteNet exports it.

#include "pointveil/core/text.h"
#include "pointveil/data/benchmarks/common.h"
#include "pointveil/data/benchmarks/scannet_objects.h"
#include "pointveil/data/labels/label_files.h"
#include "pointveil/io/labelling.h"

namespace pointveil::data {
namespace {

/// The scene's file with another `ending`.
Path scene_file(const FileRecord& scene, const char* ending) {
  return scene.path.parent_path() / (scene.name + ending);
}

/// Looks in the usual places for a file or folder that is downloaded separately from the scans.
std::optional<Path> find_near(const Path& scene, const std::string& name) {
  for (int levels = 1; levels <= 3; ++levels) {
    for (const char* folder : {"", "meta_data", "tasks", "Tasks/Benchmark", "splits"}) {
      if (Path path = ancestor(scene, levels) / folder / name; exists(path)) return path;
    }
  }
  return std::nullopt;
}

/// The official lists are not in the download. They split by room, so the room's number decides.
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
  index.entries = glob_files(download, fmt::format("scene*{}", ending));
  if (index.entries.empty()) return index;
  for (FileRecord& entry : index.entries) {
    entry.name = entry.path.filename().string();
    entry.name.resize(entry.name.size() - ending.size());
  }
  const Path& first = index.entries[0].path;
  index.label_lists = scannet_tasks_near(first);
  // The user's train and test folders take precedence over the official split.
  if (index.has_splits()) return index;
  for (FileRecord& entry : index.entries) entry.split = official_split(entry.name);
  if (!find_near(first, "scannetv2_train.txt") || !find_near(first, "scannetv2_val.txt"))
    return index;

  SplitLists lists;
  for (const Split split : {Split::kTrain, Split::kVal, Split::kTest}) {
    if (const auto list = find_near(first, fmt::format("scannetv2_{}.txt", name_of(split))))
      lists.add(*list, split, read_lines(*list));
  }
  lists.apply(download.source, index);
  return index;
}

/// Ids outside the twenty classes become unlabelled, unless the user has a classes.txt.
io::Table with_ids(const FileRecord& entry, const io::Table& points, std::vector<int32_t> ids) {
  const auto is_unused = [&](int32_t id) {
    return !entry.classes && !scannet_classes().contains(id);
  };
  std::ranges::replace_if(ids, is_unused, io::kNoCode);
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

/// For detection, a point's label is the index of its box. Otherwise it is its NYU40 id.
io::Table read_scannet_mesh(const FileRecord& entry, const io::FieldOptions& options) {
  io::Table points = io::read_table(entry.path, {});
  if (entry.extra_files.empty() || options.ignore_labels) return points;
  if (entry.extra_files.size() == 1)
    return with_ids(entry, points, ids_in_mesh(entry.extra_files[0]));
  const ScanNetObjects objects = ScanNetObjects::read(entry.extra_files);
  return entry.annotation.has_instances ? with_labels(points, objects.for_detection().instances)
                                        : with_ids(entry, points, objects.id_of_each_vertex());
}

/// ScanNet ships no boxes, so they are the bounds of each object's axis-aligned vertices.
AnnotationSource raw_annotation(const FileRecord& entry) {
  const Path metadata = scene_file(entry, ".txt");
  const auto read = [mesh = entry.path, files = entry.extra_files, metadata](bool with_objects) {
    const Alignment alignment = scannet_alignment(metadata);
    if (!with_objects) return Annotation{.alignment = alignment};
    return Annotation{.objects = ScanNetObjects::read(files).for_detection().boxes(mesh, alignment),
                      .alignment = alignment};
  };
  const bool is_labelled = !entry.extra_files.empty();
  return {
      .read = read, .files = {metadata}, .has_objects = is_labelled, .has_instances = is_labelled};
}

std::vector<Object> exported_objects(const Path& npy) {
  return objects_in(npy, 7, [](std::span<const double> v) {
    const auto size = [&](size_t column) { return v[column] == 0 ? 1e-3 : v[column]; };
    return Object{{{v[0], v[1], v[2]}, {size(3), size(4), size(5)}},
                  std::to_string(io::as_code(v[6]))};
  });
}

/// Returns the index of each point's box, or -1. VoteNet's export does not link instances to boxes,
/// and its subsampling may drop an instance, so each takes the smallest box of its class that
/// contains all its points.
std::vector<int32_t> exported_instances(const FileRecord& entry) {
  const Tensor ids = at::tensor(read_codes(entry.extra_files.at(0)));
  const Tensor instances = at::tensor(read_codes(entry.extra_files.at(1)));
  const std::vector<Object> objects = exported_objects(entry.extra_files.at(2));
  const Tensor vertices = io::read_array(entry.path).values();
  if (vertices.dim() != 2 || vertices.size(1) < 3)
    throw Error("its vertices must be one array with x, y and z in each row, not records");
  if (ids.size(0) != vertices.size(0) || instances.size(0) != vertices.size(0))
    throw Error("it has {} points, and there are {} and {} labels for them", vertices.size(0),
                ids.size(0), instances.size(0));

  std::vector<int32_t> box_of_point(instances.size(0), -1);
  const Tensor instance_ids = std::get<0>(at::_unique(instances.masked_select(instances > 0)));
  for (const int32_t instance : elements<int32_t>(instance_ids)) {
    const Tensor rows = (instances == instance).nonzero().flatten();
    const Bounds extent = Bounds::of(gather_rows(vertices.slice(1, 0, 3), rows).contiguous());
    const std::string label = std::to_string(ids[rows[0]].item<int32_t>());
    double min_volume = INFINITY;
    for (int32_t row = 0; row < std::ssize(objects); ++row) {
      Box box = objects[row].box;
      for (double& side : box.size) side += 1e-3;
      const double volume = box.size[0] * box.size[1] * box.size[2];
      if (objects[row].label != label || volume >= min_volume || !box.interior()(extent.min) ||
          !box.interior()(extent.max))
        continue;
      min_volume = volume;
      for (const int64_t point : elements<int64_t>(rows)) box_of_point[point] = row;
    }
  }
  return box_of_point;
}

io::Table read_votenet_export(const FileRecord& entry, const io::FieldOptions& options) {
  io::Table points = io::read_table(entry.path, {{"x", "y", "z", "red", "green", "blue"}});
  if (entry.extra_files.empty() || options.ignore_labels) return points;
  return entry.annotation.has_instances ? with_labels(points, exported_instances(entry))
                                        : with_ids(entry, points, read_codes(entry.extra_files[0]));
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

Path scannet_tasks_near(const Path& scene) { return find_near(scene, "tasks").value_or(""); }

DatasetIndex list_scannet(const Download& download) {
  DatasetIndex index = scenes_ending_in("_vh_clean_2.ply", "ScanNet", download);
  for (FileRecord& entry : index.entries) {
    entry.read_table = read_scannet_mesh;
    const Path labels = scene_file(entry, "_vh_clean_2.labels.ply");
    const Path objects = scene_file(entry, ".aggregation.json");
    if (exists(labels) && !download.reading.boxes) {
      entry.extra_files = {labels};
    } else if (exists(objects)) {
      const std::string table = "scannetv2-labels.combined.tsv";
      entry.extra_files = {scene_file(entry, "_vh_clean_2.0.010000.segs.json"), objects,
                           find_near(entry.path, table).value_or(ancestor(entry.path, 3) / table)};
    }
    if (download.reading.boxes) entry.annotation = raw_annotation(entry);
  }
  return index;
}

DatasetIndex list_scannet_of_votenet(const Download& download) {
  DatasetIndex index = scenes_ending_in("_vert.npy", "ScanNet from VoteNet", download);
  index.subsampled = true;
  for (FileRecord& entry : index.entries) {
    entry.read_table = read_votenet_export;
    const Path labels = scene_file(entry, "_sem_label.npy");
    const Path instances = scene_file(entry, "_ins_label.npy");
    const Path boxes = scene_file(entry, "_bbox.npy");
    if (exists(labels)) entry.extra_files = {labels};
    if (!exists(boxes)) continue;
    entry.annotation = AnnotationSource::of({boxes}, [boxes] { return exported_objects(boxes); });
    entry.annotation.has_instances = download.reading.boxes && exists(labels) && exists(instances);
    if (entry.annotation.has_instances) entry.extra_files = {labels, instances, boxes};
  }
  return index;
}

}  // namespace pointveil::data
