#include "pointveil/data/detection/frame_crops.h"

#include "pointveil/core/threads.h"
#include "pointveil/transforms/paste.h"

namespace pointveil::data {
namespace {

constexpr int64_t kCuttingWidth = 3 + transforms::kAttributes + 2;

/// float32 [K, 7], from `origin`.
Tensor boxes_from(const Vec3& origin, std::vector<Box> boxes) {
  for (Box& box : boxes) {
    for (size_t axis = 0; axis < 3; ++axis) box.centre[axis] -= origin[axis];
  }
  return as_tensor(boxes).to(at::kFloat);
}

std::vector<Vec3> learnt_centres(const TrainingFrame& source) {
  std::vector<Vec3> centres;
  for (size_t i = 0; i < source.classes.size(); ++i) {
    if (source.classes[i] >= 0) centres.push_back(source.frame.objects()[i].box.centre);
  }
  return centres;
}

}  // namespace

FrameCrops::FrameCrops(std::vector<TrainingFrame> frames, int64_t classes,
                       transforms::FrameInput input, Monitor& monitor)
    : frames_(std::move(frames)), input_(std::move(input)), cuttings_(classes) {
  const double side = static_cast<double>(input_.window) * input_.voxel;
  for (size_t i = 0; i < frames_.size(); ++i) {
    const Area area = Area::of(frames_[i].bounds);
    const double windows = std::max(1., area.side(0) / side) * std::max(1., area.side(1) / side);
    const double most =
        input_.range.empty() ? static_cast<double>(learnt_centres(frames_[i]).size()) : 1;
    frame_of_item_.insert(frame_of_item_.end(), std::llround(std::max(1., std::min(windows, most))),
                          i);
  }
  if (input_.paste.size() == 1) input_.paste.resize(classes, input_.paste[0]);
  if (input_.paste.empty()) return;
  if (std::ssize(input_.paste) != classes)
    throw UsageError("input.paste must have one count, or {}: one for each class", classes);
  take_cuttings(monitor);
}

void FrameCrops::take_cuttings(Monitor& monitor) {
  constexpr int64_t kMinPoints = 5;
  constexpr int64_t kMaxOfAClass = 50'000;  // of more, every so many frames give theirs
  std::vector<int64_t> counts(cuttings_.size());
  for (const TrainingFrame& source : frames_) {
    for (const int64_t row : source.classes) {
      if (row >= 0) ++counts[row];
    }
  }
  std::vector<std::vector<std::pair<int64_t, PasteObject>>> found(frames_.size());
  for_each_with_progress(std::ssize(frames_), "cutting out objects", monitor, [&](int64_t i) {
    const Frame frame = frames_[i].frame.loaded();
    for (size_t place = 0; const Object& object : frame.objects()) {
      const int64_t row = frames_[i].classes[place++];
      if (row < 0 || i % (1 + counts[row] / kMaxOfAClass) != 0) continue;
      const Box& box = object.box;
      const PointCloud own =
          frame.cloud(area_under(box), box.centre, input_.points, box.interior());
      if (own.size() < kMinPoints) continue;
      const Tensor rows = at::cat({own.xyz, own.fields.at("attributes"), own.fields.at("echo")}, 1);
      const auto values = elements<float>(rows);
      found[i].emplace_back(
          row, PasteObject{box, DiskVector(std::vector(values.begin(), values.end()))});
    }
  });
  for (const auto& of_frame : found) {
    for (const auto& [row, cutting] : of_frame) cuttings_[row].push_back(cutting);
  }
}

/// Most windows hold an object, as most of a large survey may have none.
Area FrameCrops::draw_window(const TrainingFrame& source, Random& random) const {
  Area window = Area::of(source.bounds);
  const double side = static_cast<double>(input_.window) * input_.voxel;
  const std::vector<Vec3> centres = learnt_centres(source);
  const Vec3* held = centres.empty() || random.below(4) == 0
                         ? nullptr
                         : &centres[random.below(std::ssize(centres))];
  for (size_t axis = 0; axis < 2; ++axis) {
    if (window.side(axis) <= side) {
      window.low[axis] = -INFINITY;  // a box's centre may lie beyond the last point
      window.high[axis] = INFINITY;
      continue;
    }
    const double last = window.high[axis] - side;
    const double low = held != nullptr ? (*held)[axis] - side * random.uniform()
                                       : random.uniform(window.low[axis], last);
    window.low[axis] = std::min(std::max(low, window.low[axis]), last);
    window.high[axis] = window.low[axis] + side;
  }
  return window;
}

std::vector<PointCloud> FrameCrops::draw_cuttings(const PointCloud& scene, const Area& window,
                                                  Random& random) const {
  constexpr int64_t kTriesForEach = 8;
  std::vector<PointCloud> drawn;
  for (int64_t row = 0; row < std::ssize(input_.paste); ++row) {
    const std::vector<PasteObject>& all = cuttings_[row];
    int64_t lacking =
        input_.paste[row] - std::ranges::count(elements<int64_t>(scene.box_classes), row);
    if (lacking <= 0 || all.empty()) continue;
    const Tensor order =
        random.choose(std::min(kTriesForEach * lacking, std::ssize(all)), std::ssize(all));
    for (const int64_t place : elements<int64_t>(order)) {
      if (!window.holds(all[place].box.centre)) continue;
      const Tensor box = boxes_from(scene.origin, {all[place].box});
      const auto parts = at::tensor(all[place].rows.get())
                             .view({-1, kCuttingWidth})
                             .split({3, transforms::kAttributes, 2}, 1);
      drawn.push_back({scene.origin,
                       parts[0] + centres_of(box),
                       {{"attributes", parts[1]}, {"echo", parts[2]}},
                       box,
                       at::full({1}, row, at::kLong)});
      if (--lacking == 0) break;
    }
  }
  return drawn;
}

PointCloud FrameCrops::draw(int64_t item, Random& random) const {
  const TrainingFrame& source = frames_[frame_of_item_.at(item)];
  const Frame frame = source.frame.loaded();
  const bool has_range = !input_.range.empty();

  Area window;
  PointCloud scene;
  const auto cut = [&](const Area& area) {
    const Vec3& low = source.bounds.min;
    const Vec3 origin{std::max(area.low[0], low[0]), std::max(area.low[1], low[1]), low[2]};
    scene = frame.cloud(window = area, has_range ? Vec3() : origin, input_.points);
    return scene.size() > 0;
  };
  if (!cut(has_range ? Area::everywhere() : draw_window(source, random))) {
    // It fell into a gap. A window around any point will do.
    Vec3 anchor{};
    int64_t seen = 0;
    frame.for_each(frame.part, [&](const io::ScanPoint& point) {
      if (random.below(++seen) == 0) anchor = point.xyz;
    });
    cut(Area::around(anchor, static_cast<double>(input_.window) * input_.voxel / 2));
  }

  std::vector<Box> boxes;
  std::vector<int64_t> classes = source.classes;
  for (const Object& object : frame.objects()) {
    if (!window.holds(object.box.centre)) classes[boxes.size()] = -1;
    boxes.push_back(object.box);
  }
  scene.boxes = boxes_from(scene.origin, boxes);
  scene.box_classes = at::tensor(classes, at::kLong);
  scene =
      transforms::paste(scene, draw_cuttings(scene, window, random), /*onto_ground=*/!has_range);
  transforms::keep_boxes(scene, scene.box_classes >= 0);
  return scene;
}

}  // namespace pointveil::data
