// Pointcept's pre-processed data: a folder for each scene, with an array for each attribute.

#include "pointveil/data/benchmarks/common.h"
#include "pointveil/data/labels/label_files.h"
#include "pointveil/io/arrays/columns.h"
#include "pointveil/io/labelling.h"

namespace pointveil::data {
namespace {

bool is_label_file(const Path& path) { return path.stem().string().starts_with("segment"); }

/// segment20.npy numbers ScanNet's classes from 0. This turns them back into NYU40 ids.
std::vector<int32_t> pointcept_labels(const Path& path) {
  std::vector<int32_t> codes = read_codes(path);
  if (path.stem() != "segment20") return codes;
  const ClassNames& classes = scannet_classes();
  for (int32_t& code : codes) {
    const bool is_class = code >= 0 && code < std::ssize(classes);
    code = is_class ? static_cast<int32_t>(std::next(classes.begin(), code)->first) : io::kNoCode;
  }
  return codes;
}

io::Table read_pointcept_scene(const FileRecord& scene, const io::FieldOptions& options) {
  io::Arrays arrays;
  std::optional<Path> labels;
  for (const Path& path : scene.extra_files) {
    const std::string name = path.stem().string();
    if (name == "segment" || name == "segment20") {
      labels = path;
    } else if (!is_label_file(path) || !options.ignore_labels) {
      arrays[name == "strength" ? "intensity" : name] =
          about(path, [&] { return io::read_array(path); });
    }
  }
  const io::Table points = io::table_of(arrays, {});
  for (const auto& [name, array] : arrays) {
    if (array.shape.empty() || array.shape[0] != points.rows)
      throw Error("it has {} points, and its '{}' is {}", points.rows, name, array.shape);
  }
  return labels && !options.ignore_labels
             ? with_labels(points, scene.classes ? read_codes(*labels) : pointcept_labels(*labels))
             : points;
}

}  // namespace

DatasetIndex list_pointcept(const Download& download) {
  DatasetIndex index{.layout = "Pointcept", .kind = DatasetIndex::Kind::kScenes};
  for (const FileRecord& coordinates : glob_files(download, "coord.npy")) {
    if (!is_within(ancestor(coordinates.path), download.source)) continue;
    const Path folder = coordinates.path.parent_path();
    FileRecord scene{.path = folder,
                     .split = coordinates.split,
                     .name = ancestor_name(coordinates.path),
                     .read_table = read_pointcept_scene};
    for (const std::string name : {"coord", "color", "normal", "strength", "instance", "segment",
                                   "segment20", "segment200"}) {
      if (exists(folder / (name + ".npy"))) scene.extra_files.push_back(folder / (name + ".npy"));
    }
    if (const std::string area = ancestor_name(folder); area.starts_with("Area_")) {
      scene.split = s3dis_split(area, scene.split);
      index.layout = "S3DIS from Pointcept";
      index.classes = s3dis_classes();
    } else if (index.classes.empty() && exists(folder / "segment20.npy")) {
      index.layout = "ScanNet from Pointcept";
      index.classes = scannet_classes();
      index.label_lists = scannet_tasks_near(folder);
    }
    index.entries.push_back(scene);
  }
  return index;
}

}  // namespace pointveil::data
