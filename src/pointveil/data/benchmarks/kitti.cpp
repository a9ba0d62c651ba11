// SemanticKITTI, and KITTI's object frames.

#include "pointveil/core/text.h"
#include "pointveil/data/benchmarks/common.h"
#include "pointveil/data/index/split_lists.h"
#include "pointveil/data/labels/label_files.h"
#include "pointveil/io/boxes/box_text.h"
#include "pointveil/io/boxes/kitti_label.h"
#include "pointveil/io/format.h"
#include "pointveil/io/labelling.h"

namespace pointveil::data {
namespace {

struct StreetClass {
  const char* name;
  std::vector<uint16_t> raw_ids;
};

/// Their codes count from 1.
const std::vector<StreetClass>& street_classes() {
  static const std::vector<StreetClass> classes{{"car", {10, 252}},
                                                {"bicycle", {11}},
                                                {"motorcycle", {15}},
                                                {"truck", {18, 258}},
                                                {"other-vehicle", {13, 16, 20, 256, 257, 259}},
                                                {"person", {30, 254}},
                                                {"bicyclist", {31, 253}},
                                                {"motorcyclist", {32, 255}},
                                                {"road", {40, 60}},
                                                {"parking", {44}},
                                                {"sidewalk", {48}},
                                                {"other-ground", {49}},
                                                {"building", {50}},
                                                {"fence", {51}},
                                                {"vegetation", {70}},
                                                {"trunk", {71}},
                                                {"terrain", {72}},
                                                {"pole", {80}},
                                                {"traffic-sign", {81}}};
  return classes;
}

io::Table read_kitti_frame(const FileRecord& frame, const io::FieldOptions& choice) {
  io::Table points = io::read_table(frame.path, {{"x", "y", "z", "intensity"}});
  if (frame.more.empty() || choice.ignore_labels) return points;

  auto labels = values_in<int32_t>(MappedFile(frame.more[0]).bytes());
  for (int32_t& label : labels) label &= 0xFFFF;  // the rest is the instance
  if (frame.classes) return with_labels(points, labels);

  std::map<int32_t, int32_t> code_of_id{
      {0, io::kNoCode}, {1, io::kNoCode}, {52, io::kNoCode}, {99, io::kNoCode}};
  for (int32_t code = 1; const StreetClass& entry : street_classes()) {
    for (const uint16_t id : entry.raw_ids) code_of_id[id] = code;
    ++code;
  }
  for (int32_t& label : labels) {
    const auto found = code_of_id.find(label);
    if (found == code_of_id.end())
      throw Error(
          "its label {} is not one of SemanticKITTI's: name your own classes in a classes.txt",
          label);
    label = found->second;
  }
  return with_labels(points, labels);
}

io::Camera camera_of(const Path& calibration, const Path& image) {
  io::Camera camera =
      about(calibration, [&] { return io::Camera::parse(MappedFile(calibration).bytes()); });
  if (exists(image)) about(image, [&] { camera.size_by(MappedFile(image).bytes()); });
  return camera;
}

std::vector<Object> kitti_objects(std::string_view text, const io::Camera& camera) {
  static const std::map<std::string, std::string> nearly{{"van", "Car"},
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
    const bool neutral = nearly.contains(type);
    objects.push_back(
        {.box = label.box, .label = neutral ? nearly.at(type) : label.type, .neutral = neutral});
  }
  return objects;
}

AnnotationSource annotation_of(const FileRecord& frame) {
  const auto in = [&](const char* folder, const char* extension) {
    return above(frame.path, 2) / folder / (frame.name + extension);
  };
  const Path labels = in("label_2", ".txt");
  const Path calibration = in("calib", ".txt");
  const Path image = in("image_2", ".png");
  return {.read =
              [labels, calibration, image](bool with_objects) {
                Annotation found{.camera = camera_of(calibration, image)};
                if (with_objects)
                  found.objects = about(labels, [&] {
                    return kitti_objects(MappedFile(labels).bytes(), *found.camera);
                  });
                return found;
              },
          .files = {labels, calibration, image},
          .has_objects = exists(labels),
          .is_sweep = true};
}

}  // namespace

DatasetIndex list_semantic_kitti(const Download& download) {
  DatasetIndex index{.layout = "SemanticKITTI", .kind = DatasetIndex::Kind::kScenes};
  for (const StreetClass& entry : street_classes())
    index.classes.emplace(index.classes.size() + 1, entry.name);
  index.entries = files_where(download, ".bin", [](const Path& path) {
    return name_above(path) == "velodyne" && name_above(path, 2).size() == 2 &&
           number_in<int>(name_above(path, 2));
  });
  for (FileRecord& frame : index.entries) {
    const std::string sequence = name_above(frame.path, 2);
    const Path labels = above(frame.path, 2) / "labels" / (frame.name + ".label");
    if (exists(labels)) frame.more = {labels};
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
  const auto frames_in = [&](const std::string& folder) {
    return files_where(download, ".bin", [&](const Path& path) {
      return name_above(path) == "velodyne" && name_above(path, 2) == folder;
    });
  };
  DatasetIndex index{.layout = "KITTI",
                     .kind = DatasetIndex::Kind::kScenes,
                     .box_classes = counted({"Car", "Pedestrian", "Cyclist"}),
                     .outdoors = true,
                     .entries = frames_in("training")};
  if (!index.entries.empty()) {
    const Path folder = above(index.entries[0].path, 3) / "ImageSets";
    SplitLists lists;
    lists.add(folder / "train.txt", Split::kTrain);
    lists.add(folder / "val.txt", Split::kVal);
    lists.apply(download.source, index);
  }
  for (const FileRecord& frame : frames_in("testing"))
    index.entries.emplace_back(frame).split = Split::kTest;
  for (FileRecord& frame : index.entries) frame.annotation = annotation_of(frame);
  return index;
}

}  // namespace pointveil::data
