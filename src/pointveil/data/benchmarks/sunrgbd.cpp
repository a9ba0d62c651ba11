// SUN RGB-D, as VoteNet extracts it and as it prepares that for training.

#include "pointveil/data/benchmarks/common.h"
#include "pointveil/io/arrays/columns.h"
#include "pointveil/io/arrays/mat.h"
#include "pointveil/io/boxes/box_text.h"
#include "pointveil/io/labelling.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::data {
namespace {

const std::vector<std::string> kSunClasses{"bed",       "table",  "sofa",    "chair",
                                           "toilet",    "desk",   "dresser", "night_stand",
                                           "bookshelf", "bathtub"};

io::Table read_sunrgbd_frame(const FileRecord& frame, const io::FieldOptions& /*options*/) {
  const io::FieldOptions coloured{{"x", "y", "z", "red", "green", "blue"}};
  if (frame.path.extension() != ".mat") return io::read_table(frame.path, coloured);
  const auto file = io::map_nonempty(frame.path);
  io::Table table = io::table_of(io::parse_mat(file->bytes()), coloured);
  table.hold(file);
  return table;
}

/// The array holds half sizes, and a clockwise heading.
std::vector<Object> prepared_objects(const Path& npy) {
  return objects_in(npy, 8, [](std::span<const double> v) {
    return Object{{{v[0], v[1], v[2]}, {2 * v[3], 2 * v[4], 2 * v[5]}, -v[6]},
                  std::to_string(io::as_code(v[7]))};
  });
}

/// A line holds the class, a 2D box, the centre, half the width, length and height, and a heading.
std::vector<Object> extracted_objects(std::string_view text) {
  std::vector<Object> objects;
  for (io::TextScanner lines(text); lines.next_line();) {
    const std::string name(lines.word());
    if (!contains(kSunClasses, name)) continue;
    for (int i = 0; i < 4; ++i) lines.number();
    const Vec3 centre = lines.point();
    const auto [width, length, height] = lines.point();
    const std::array heading{lines.number(), lines.number()};
    const Box box{centre, {2 * length, 2 * width, 2 * height}, std::atan2(heading[1], heading[0])};
    io::check_box(objects.emplace_back(box, name).box);
  }
  return objects;
}

AnnotationSource sunrgbd_annotation(const Path& path) {
  const auto read = [path] {
    return path.extension() == ".npy" ? prepared_objects(path)
                                      : parse_file(path, extracted_objects);
  };
  return AnnotationSource::of({path}, read, exists(path));
}

void list_prepared(const Download& download, DatasetIndex& index) {
  index.entries = glob_files(download, "sunrgbd_pc_*/*_pc.npz");
  std::set<std::string> versions;
  for (FileRecord& frame : index.entries) {
    const std::string folder = ancestor_name(frame.path);
    versions.insert(folder.substr(0, folder.rfind('_')));
    frame.split = folder.ends_with("_val") ? Split::kVal : Split::kTrain;
    const std::string id = frame.name.substr(0, frame.name.size() - 3);
    frame.annotation = sunrgbd_annotation(frame.path.parent_path() / (id + "_bbox.npy"));
  }
  if (versions.size() < 2 || !download.reading.boxes) return;
  index.notes.push_back(
      fmt::format("Of several versions of the labels, {} is used.", *versions.begin()));
  std::erase_if(index.entries, [&](const FileRecord& frame) {
    return !ancestor_name(frame.path).starts_with(*versions.begin());
  });
}

void list_extracted(const Download& download, DatasetIndex& index) {
  index.entries = glob_files(download, "depth/*.mat",
                             [](const Path& path) { return exists(ancestor(path, 2) / "calib"); });
  if (index.entries.empty()) return;
  const Path root = ancestor(index.entries[0].path, 2);
  const Path labels = root / (exists(root / "label_v1") ? "label_v1" : "label");
  if (labels.filename() == "label" && exists(labels))
    index.notes.emplace_back("The labels are of version 2, and published scores are of version 1.");
  for (FileRecord& frame : index.entries)
    frame.annotation = sunrgbd_annotation(labels / (frame.name + ".txt"));

  SplitLists(root, "{}_data_idx.txt", {Split::kTrain, Split::kVal}, [](const std::string& id) {
    return fmt::format("{:0>6}", id);
  }).apply(download.source, index);
}

/// Without its depth folder, the edition's calibration and label files would be taken for clouds.
void refuse_without_points(const Download& download) {
  for (const FileRecord& file : glob_files(download, "calib/*.txt")) {
    const Path root = ancestor(file.path, 2);
    if (exists(root / "label_v1") && is_within(root, download.source))
      throw Error(
          "{} is SUN RGB-D as extracted, with boxes and cameras, but its folder depth is missing",
          file.path.parent_path().parent_path().string());
  }
}

}  // namespace

DatasetIndex list_sunrgbd(const Download& download) {
  DatasetIndex index{.layout = "SUN RGB-D",
                     .kind = DatasetIndex::Kind::kScenes,
                     .box_classes = numbered(kSunClasses)};
  list_prepared(download, index);
  if (index.entries.empty()) list_extracted(download, index);
  if (index.entries.empty()) refuse_without_points(download);
  for (FileRecord& frame : index.entries) frame.read_table = read_sunrgbd_frame;
  return index;
}

}  // namespace pointveil::data
