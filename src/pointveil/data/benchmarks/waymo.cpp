// The Waymo Open Dataset, as OpenPCDet converts it.

#include <mutex>

#include "pointveil/core/text.h"
#include "pointveil/data/benchmarks/common.h"
#include "pointveil/io/arrays/pickle.h"
#include "pointveil/io/boxes/box_text.h"

namespace pointveil::data {
namespace {

using PickledDict = std::map<std::string, const io::PickleValue*>;

/// Strips the suffixes that a sequence's name may have in folders and lists.
std::string sequence_in(const std::string& name) {
  return name.substr(0, std::min(name.find("_with_camera_labels"), name.find(".tfrecord")));
}

io::Table read_waymo_frame(const FileRecord& frame, const io::FieldOptions& /*options*/) {
  return io::read_table(frame.path, {{"x", "y", "z", "intensity", "elongation", "no_label_zone"}});
}

const io::PickleValue& required(const PickledDict& entries, const std::string& key) {
  if (!entries.contains(key)) throw Error("a frame has no '{}'", key);
  return *entries.at(key);
}

std::vector<Object> waymo_objects(const PickledDict& annotations) {
  const std::vector<std::string> names = required(annotations, "name").texts();
  if (names.empty()) return {};
  const auto column = [&](const std::string& key,
                          std::vector<int64_t> min_shape) -> const io::Array& {
    const io::Array& array = required(annotations, key).numbers();
    if (array.shape.size() != min_shape.size() || array.shape[0] != min_shape[0] ||
        array.shape.back() < min_shape.back())
      throw Error("a frame's '{}' is {}, for {} names", key, array.shape, names.size());
    return array;
  };
  const io::Array& boxes = column("gt_boxes_lidar", {std::ssize(names), 7});
  const io::Array& difficulty = column("difficulty", {std::ssize(names)});
  const io::Array& points = column("num_points_in_gt", {std::ssize(names)});

  std::vector<Object> objects;
  for (int64_t i = 0; i < std::ssize(names); ++i) {
    if (names[i] == "Sign" || names[i] == "unknown" || !(points.at(i) >= 1)) continue;
    const auto value = [&](int64_t axis) { return boxes.at(i, axis); };
    objects.push_back(
        {.box = {{value(0), value(1), value(2)}, {value(3), value(4), value(5)}, value(6)},
         .label = names[i],
         .points = static_cast<int64_t>(std::min(points.at(i), 1e9)),
         .difficulty = difficulty.at(i) == 2   ? 2
                       : difficulty.at(i) == 1 ? 1
                                               : 0});
    io::check_box(objects.back().box);
  }
  return objects;
}

/// Caches the last labels file read: one holds a whole sequence, whose frames are read in order.
class SequenceCache {
 public:
  std::vector<Object> objects(const Path& labels, int64_t frame) {
    const std::scoped_lock lock(mutex_);
    return about(labels, [&] {
      if (labels != path_) read(labels);
      if (!frames_.contains(frame)) throw Error("it has no labels for frame {}", frame);
      return frames_.at(frame);
    });
  }

 private:
  void read(const Path& labels) {
    path_.clear();
    frames_.clear();
    const MappedFile file(labels);
    const io::Pickle pickle(file.bytes());
    size_t budget = file.bytes().size();  // references let a small pickle expand without limit
    for (const io::PickleValue* frame : pickle.root().list()) {
      const PickledDict info = frame->entries();
      if (!info.contains("annos")) continue;
      const int64_t index = required(required(info, "point_cloud").entries(), "sample_idx").whole();
      const size_t count = (frames_[index] = waymo_objects(info.at("annos")->entries())).size();
      if (count > budget) throw Error("it is damaged: it lists more boxes than its size allows");
      budget -= count;
    }
    path_ = labels;
  }

  std::mutex mutex_;
  Path path_;
  std::map<int64_t, std::vector<Object>> frames_;
};

/// Gives the frames their splits and the lists' order, from which `--labels` takes every n-th.
void apply_waymo_lists(const Download& download, DatasetIndex& index) {
  std::map<std::string, size_t> order;
  const auto note_order = [&](const std::string& line) {
    return order.emplace(sequence_in(line), order.size()).first->first;
  };
  for (FileRecord& frame : index.entries) frame.name = sequence_in(ancestor_name(frame.path));
  const Path folder = ancestor(index.entries[0].path, 3) / "ImageSets";
  SplitLists(folder, "{}.txt", {Split::kTrain, Split::kVal, Split::kTest}, note_order)
      .apply(download.source, index);
  std::ranges::stable_sort(index.entries, {},
                           [&](const FileRecord& frame) { return order[frame.name]; });
}

}  // namespace

DatasetIndex list_waymo(const Download& download) {
  DatasetIndex index{.layout = "Waymo",
                     .kind = DatasetIndex::Kind::kScenes,
                     .box_classes = numbered({"Vehicle", "Pedestrian", "Cyclist"}),
                     .outdoors = true,
                     .in_time_order = true};
  index.entries = glob_files(download, "segment-*/*.npy", [](const Path& path) {
    return number_in<int64_t>(path.stem().string()).has_value();
  });
  if (index.entries.empty()) return index;
  apply_waymo_lists(download, index);

  const auto cache = std::make_shared<SequenceCache>();
  for (FileRecord& frame : index.entries) {
    const Path labels = ancestor(frame.path) / (ancestor_name(frame.path) + ".pkl");
    const std::string number = frame.path.stem().string();
    frame.name += "/" + number;
    frame.read_table = read_waymo_frame;
    const int64_t frame_index = *number_in<int64_t>(number);
    frame.annotation = AnnotationSource::of(
        {labels}, [=] { return cache->objects(labels, frame_index); },
        frame.split != Split::kTest && exists(labels));
    frame.annotation.is_sweep = true;
  }
  return index;
}

}  // namespace pointveil::data
