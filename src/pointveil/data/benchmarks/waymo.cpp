// Waymo's open data set, as OpenPCDet converts it.

#include <mutex>

#include "pointveil/core/text.h"
#include "pointveil/data/benchmarks/common.h"
#include "pointveil/data/index/split_lists.h"
#include "pointveil/io/arrays/pickle.h"
#include "pointveil/io/boxes/box_text.h"
#include "pointveil/io/format.h"

namespace pointveil::data {
namespace {

using Entries = std::map<std::string, const io::Pickled*>;

/// Folders and lists name a sequence with or without its endings.
std::string sequence_in(const std::string& name) {
  return name.substr(0, std::min(name.find("_with_camera_labels"), name.find(".tfrecord")));
}

io::Table read_waymo_frame(const FileRecord& frame, const io::FieldOptions& /*choice*/) {
  return io::read_table(frame.path, {{"x", "y", "z", "intensity", "elongation", "no_label_zone"}});
}

const io::Pickled& required(const Entries& entries, const std::string& key) {
  if (!entries.contains(key)) throw Error("a frame has no '{}'", key);
  return *entries.at(key);
}

std::vector<Object> waymo_objects(const Entries& annotations) {
  const std::vector<std::string> names = required(annotations, "name").texts();
  if (names.empty()) return {};
  const auto column = [&](const std::string& key, std::vector<int64_t> least) -> const io::Array& {
    const io::Array& array = required(annotations, key).numbers();
    if (array.shape.size() != least.size() || array.shape[0] != least[0] ||
        array.shape.back() < least.back())
      throw Error("a frame's '{}' is {}, for {} names", key, array.shape, names.size());
    return array;
  };
  const io::Array& boxes = column("gt_boxes_lidar", {std::ssize(names), 7});
  const io::Array& difficulty = column("difficulty", {std::ssize(names)});
  const io::Array& points = column("num_points_in_gt", {std::ssize(names)});

  std::vector<Object> objects;
  for (int64_t i = 0; i < std::ssize(names); ++i) {
    if (names[i] == "Sign" || names[i] == "unknown" || !(points.at(i) >= 1)) continue;
    const auto value = [&](int64_t place) { return boxes.at(i, place); };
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

/// One file has the labels of a whole sequence, whose frames are read one after the other.
class LastSequence {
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
    size_t budget = file.bytes().size();  // a pickle may name one value any number of times
    for (const io::Pickled* frame : pickle.root().list()) {
      const Entries facts = frame->entries();
      if (!facts.contains("annos")) continue;
      const int64_t index =
          required(required(facts, "point_cloud").entries(), "sample_idx").whole();
      const size_t count = (frames_[index] = waymo_objects(facts.at("annos")->entries())).size();
      if (count > budget) throw Error("it claims more boxes than it holds");
      budget -= count;
    }
    path_ = labels;
  }

  std::mutex mutex_;
  Path path_;
  std::map<int64_t, std::vector<Object>> frames_;
};

/// Gives the frames their splits, and the order of the lists, in which a share is taken.
void apply_lists(const Download& download, DatasetIndex& index) {
  SplitLists lists;
  std::map<std::string, size_t> places;
  for (const Split split : {Split::kTrain, Split::kVal, Split::kTest}) {
    const Path list =
        above(index.entries[0].path, 3) / "ImageSets" / fmt::format("{}.txt", name_of(split));
    if (!exists(list)) continue;
    std::vector<std::string> names = lines_of(list);
    for (std::string& name : names) places.emplace(name = sequence_in(name), places.size());
    lists.add(list, split, names);
  }
  for (FileRecord& frame : index.entries) frame.name = sequence_in(name_above(frame.path));
  lists.apply(download.source, index);
  std::ranges::stable_sort(index.entries, {},
                           [&](const FileRecord& frame) { return places[frame.name]; });
}

}  // namespace

DatasetIndex list_waymo(const Download& download) {
  DatasetIndex index{.layout = "Waymo",
                     .kind = DatasetIndex::Kind::kScenes,
                     .box_classes = counted({"Vehicle", "Pedestrian", "Cyclist"}),
                     .outdoors = true,
                     .in_time_order = true};
  index.entries = files_where(download, ".npy", [](const Path& path) {
    return number_in<int64_t>(path.stem().string()) && name_above(path).starts_with("segment-");
  });
  if (index.entries.empty()) return index;
  apply_lists(download, index);

  const auto last = std::make_shared<LastSequence>();
  for (FileRecord& frame : index.entries) {
    const Path labels = above(frame.path) / (name_above(frame.path) + ".pkl");
    const std::string number = frame.path.stem().string();
    frame.name += "/" + number;
    frame.read_table = read_waymo_frame;
    const int64_t place = *number_in<int64_t>(number);
    frame.annotation = AnnotationSource::of(
        {labels}, [=] { return last->objects(labels, place); },
        frame.split != Split::kTest && exists(labels));
    frame.annotation.is_sweep = true;
  }
  return index;
}

}  // namespace pointveil::data
