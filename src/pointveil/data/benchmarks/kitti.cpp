// SemanticKITTI, and KITTI's 3D object detection benchmark.

#include "pointveil/core/text.h"
#include "pointveil/data/benchmarks/common.h"
#include "pointveil/data/labels/label_files.h"
#include "pointveil/io/boxes/box_text.h"
#include "pointveil/io/boxes/kitti_label.h"
#include "pointveil/io/labelling.h"

namespace pointveil::data {
namespace {

/// The `learning_map` of semantic-kitti.yaml, from raw ids to the 19 classes; 0 is unlabelled.
int32_t semantic_kitti_code(int32_t raw_id) {
  static const std::map<int32_t, int32_t> learning_map{
      {0, 0},   {1, 0},   {10, 1},  {11, 2},  {13, 5},  {15, 3},  {16, 5},  {18, 4},  {20, 5},
      {30, 6},  {31, 7},  {32, 8},  {40, 9},  {44, 10}, {48, 11}, {49, 12}, {50, 13}, {51, 14},
      {52, 0},  {60, 9},  {70, 15}, {71, 16}, {72, 17}, {80, 18}, {81, 19}, {99, 0},  {252, 1},
      {253, 7}, {254, 6}, {255, 8}, {256, 5}, {257, 5}, {258, 4}, {259, 5}};
  const auto code = learning_map.find(raw_id);
  if (code != learning_map.end()) return code->second == 0 ? io::kNoCode : code->second;
  throw Error("its label {} is not one of SemanticKITTI's: name your own classes in a classes.txt",
              raw_id);
}

io::Table read_kitti_frame(const FileRecord& frame, const io::FieldOptions& options) {
  io::Table points = io::read_table(frame.path, {{"x", "y", "z", "intensity"}});
  if (frame.extra_files.empty() || options.ignore_labels) return points;

  auto labels = values_in<int32_t>(MappedFile(frame.extra_files[0]).bytes());
  for (int32_t& label : labels) {
    label &= 0xFFFF;  // the upper 16 bits are the instance id
    if (!frame.classes) label = semantic_kitti_code(label);
  }
  return with_labels(points, labels);
}

io::Camera camera_of(const Path& calibration, const Path& image) {
  io::Camera camera = parse_file(calibration, io::Camera::parse);
  if (exists(image)) parse_file(image, [&](auto png) { camera.read_image_size(png); });
  return camera;
}

std::vector<Object> kitti_objects(std::string_view text, const io::Camera& camera) {
  // As in KITTI's evaluation, these are neither false positives nor misses of the similar class.
  static const std::map<std::string, std::string> similar_class{{"van", "Car"},
                                                                {"person_sitting", "Pedestrian"}};
  static const std::set<std::string> unused{"dontcare", "truck", "tram", "misc"};
  std::vector<Object> objects;
  for (const io::KittiLabel& label : io::KittiLabel::parse(text, camera)) {
    if (label.score) {
      throw Error(
          "its boxes have scores, so they are predictions and not ground truth: check them and "
          "remove the scores, or move the file away");
    }
    const std::string type = lower_case(label.type);
    if (unused.contains(type)) continue;
    io::check_box(label.box);
    objects.push_back({.box = label.box,
                       .label = find_or(similar_class, type, label.type),
                       .neutral = similar_class.contains(type)});
  }
  return objects;
}

AnnotationSource kitti_annotation(const FileRecord& frame) {
  const auto in = [&](const char* folder, const char* extension) {
    return ancestor(frame.path, 2) / folder / (frame.name + extension);
  };
  const Path labels = in("label_2", ".txt");
  const Path calibration = in("calib", ".txt");
  const Path image = in("image_2", ".png");
  const auto read = [=](bool with_objects) {
    const io::Camera camera = camera_of(calibration, image);
    if (!with_objects) return Annotation{.camera = camera};
    return Annotation{parse_file(labels, [&](auto text) { return kitti_objects(text, camera); }),
                      camera};
  };
  return {.read = read,
          .files = {labels, calibration, image},
          .has_objects = exists(labels),
          .is_sweep = true};
}

}  // namespace

DatasetIndex list_semantic_kitti(const Download& download) {
  DatasetIndex index{.layout = "SemanticKITTI", .kind = DatasetIndex::Kind::kScenes};
  index.classes =
      numbered({"car", "bicycle", "motorcycle", "truck", "other-vehicle", "person", "bicyclist",
                "motorcyclist", "road", "parking", "sidewalk", "other-ground", "building", "fence",
                "vegetation", "trunk", "terrain", "pole", "traffic-sign"},
               /*first=*/1);
  index.entries = glob_files(download, "velodyne/*.bin", [](const Path& path) {
    return ancestor_name(path, 2).size() == 2 && number_in<int>(ancestor_name(path, 2));
  });
  for (FileRecord& frame : index.entries) {
    const std::string sequence = ancestor_name(frame.path, 2);
    const Path labels = ancestor(frame.path, 2) / "labels" / (frame.name + ".label");
    if (exists(labels)) frame.extra_files = {labels};
    if (frame.split == Split::kNone)
      frame.split = sequence == "08"   ? Split::kVal
                    : sequence <= "10" ? Split::kTrain
                                       : Split::kTest;
    frame.name = sequence + "/" + frame.name;
    frame.read_table = read_kitti_frame;
  }
  return index;
}

DatasetIndex list_kitti(const Download& download) {
  DatasetIndex index{.layout = "KITTI",
                     .kind = DatasetIndex::Kind::kScenes,
                     .box_classes = numbered({"Car", "Pedestrian", "Cyclist"}),
                     .outdoors = true,
                     .entries = glob_files(download, "training/velodyne/*.bin")};
  if (!index.entries.empty()) {
    const Path folder = ancestor(index.entries[0].path, 3) / "ImageSets";
    SplitLists(folder, "{}.txt", {Split::kTrain, Split::kVal}).apply(download.source, index);
  }
  for (const FileRecord& frame : glob_files(download, "testing/velodyne/*.bin"))
    index.entries.emplace_back(frame).split = Split::kTest;
  for (FileRecord& frame : index.entries) frame.annotation = kitti_annotation(frame);
  return index;
}

}  // namespace pointveil::data
