// SUN RGB-D, as VoteNet extracts it and as it prepares that for training.

#include "pointveil/data/benchmarks/common.h"
#include "pointveil/data/index/split_lists.h"
#include "pointveil/io/arrays/columns.h"
#include "pointveil/io/arrays/mat.h"
#include "pointveil/io/boxes/box_text.h"
#include "pointveil/io/format.h"
#include "pointveil/io/labelling.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::data {
namespace {

const std::vector<std::string>& class_names() {
  static const std::vector<std::string> names{"bed",       "table",  "sofa",    "chair",
                                              "toilet",    "desk",   "dresser", "night_stand",
                                              "bookshelf", "bathtub"};
  return names;
}

io::Table read_sunrgbd_frame(const FileRecord& frame, const io::FieldOptions& /*choice*/) {
  const io::FieldOptions coloured{{"x", "y", "z", "red", "green", "blue"}};
  if (frame.path.extension() != ".mat") return io::read_table(frame.path, coloured);
  const auto file = io::map_nonempty(frame.path);
  io::Table table = io::table_of(io::parse_mat(file->bytes()), coloured);
  table.hold(file);
  return table;
}

/// Sizes are halves, and the heading is clockwise.
std::vector<Object> prepared_objects(const Path& npy) {
  return objects_in(npy, 8, [](std::span<const double> v) {
    return Object{{{v[0], v[1], v[2]}, {2 * v[3], 2 * v[4], 2 * v[5]}, -v[6]},
                  std::to_string(io::as_code(v[7]))};
  });
}

/// A name, a box in the image, the centre, half the width, length and height, and a heading.
std::vector<Object> extracted_objects(const Path& path) {
  return about(path, [&] {
    std::vector<Object> objects;
    const MappedFile file(path);
    for (io::TextScanner lines(file.bytes()); lines.next_line();) {
      const std::string name(lines.word());
      if (std::ranges::count(class_names(), name) == 0) continue;
      for (int i = 0; i < 4; ++i) lines.number();
      const Vec3 centre = lines.point();
      const auto [width, length, height] = lines.point();
      const std::array heading{lines.number(), lines.number()};
      objects.push_back(
          {{centre, {2 * length, 2 * width, 2 * height}, std::atan2(heading[1], heading[0])},
           name});
      io::check_box(objects.back().box);
    }
    return objects;
  });
}

AnnotationSource annotation_in(const Path& path, std::vector<Object> (*read)(const Path&)) {
  return AnnotationSource::of({path}, [=] { return read(path); }, exists(path));
}

void list_prepared(const Download& download, DatasetIndex& index) {
  index.entries = files_where(download, "_pc.npz", [](const Path& path) {
    return name_above(path).starts_with("sunrgbd_pc_");
  });
  std::set<std::string> versions;
  for (FileRecord& frame : index.entries) {
    const std::string folder = name_above(frame.path);
    versions.insert(folder.substr(0, folder.rfind('_')));
    frame.split = folder.ends_with("_val") ? Split::kVal : Split::kTrain;
    const std::string id = frame.name.substr(0, frame.name.size() - 3);
    frame.annotation =
        annotation_in(frame.path.parent_path() / (id + "_bbox.npy"), prepared_objects);
  }
  if (versions.size() < 2 || !download.reading.boxes) return;
  index.notes.push_back(
      fmt::format("Of several versions of the labels, {} is used.", *versions.begin()));
  std::erase_if(index.entries, [&](const FileRecord& frame) {
    return !name_above(frame.path).starts_with(*versions.begin());
  });
}

void list_extracted(const Download& download, DatasetIndex& index) {
  index.entries = files_where(download, ".mat", [](const Path& path) {
    return name_above(path) == "depth" && exists(above(path, 2) / "calib");
  });
  if (index.entries.empty()) return;
  const Path root = above(index.entries[0].path, 2);
  const Path labels = root / (exists(root / "label_v1") ? "label_v1" : "label");
  if (labels.filename() == "label" && exists(labels))
    index.notes.emplace_back("The labels are of version 2, and published scores are of version 1.");
  for (FileRecord& frame : index.entries)
    frame.annotation = annotation_in(labels / (frame.name + ".txt"), extracted_objects);

  SplitLists lists;
  for (const Split split : {Split::kTrain, Split::kVal}) {
    const Path list = root / fmt::format("{}_data_idx.txt", name_of(split));
    if (!exists(list)) continue;
    std::vector<std::string> ids = lines_of(list);
    for (std::string& id : ids) id = fmt::format("{:0>6}", id);
    lists.add(list, split, ids);
  }
  lists.apply(download.source, index);
}

/// The extracted edition has text files of numbers, which must not pass for points.
void refuse_without_points(const Download& download) {
  const auto files = files_where(download, ".txt", [&](const Path& path) {
    return name_above(path) == "calib" && exists(above(path, 2) / "label_v1") &&
           is_within(above(path, 2), download.source);
  });
  if (files.empty()) return;
  throw Error(
      "{} is SUN RGB-D as extracted, with boxes and cameras, but its folder depth is missing",
      files[0].path.parent_path().parent_path().string());
}

}  // namespace

DatasetIndex list_sunrgbd(const Download& download) {
  DatasetIndex index{.layout = "SUN RGB-D",
                     .kind = DatasetIndex::Kind::kScenes,
                     .box_classes = counted(class_names())};
  list_prepared(download, index);
  if (index.entries.empty()) list_extracted(download, index);
  if (index.entries.empty()) refuse_without_points(download);
  for (FileRecord& frame : index.entries) frame.read_table = read_sunrgbd_frame;
  return index;
}

}  // namespace pointveil::data
