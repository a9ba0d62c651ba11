#include "pointveil/data/scenes/point_store.h"

#include <ATen/Parallel.h>

#include <bit>

#include "pointveil/data/containers.h"

namespace pointveil::data {
namespace {

constexpr size_t kMaxLeafPoints = 1024;
constexpr size_t kRoot = 1;

Bounds bounds_of(PointStore::Points points) {
  Bounds bounds{points[0].xyz, points[0].xyz};
  for (const io::ScanPoint& point : points) bounds.include({point.xyz, point.xyz});
  return bounds;
}

void split_at_median(std::span<Bounds> nodes, size_t node, std::span<io::ScanPoint> points,
                     int depth_left) {
  const Bounds& bounds = nodes[node] = bounds_of(points);
  if (depth_left == 0) return;
  const size_t widest = std::ranges::max(
      {0, 1, 2}, {}, [&](size_t axis) { return bounds.max[axis] - bounds.min[axis]; });
  const size_t half = points.size() / 2;
  std::ranges::nth_element(points, points.begin() + static_cast<ptrdiff_t>(half), {},
                           [widest](const io::ScanPoint& point) { return point.xyz[widest]; });
  at::parallel_for(0, 2, 1, [&](int64_t first, int64_t end) {
    if (first == 0) split_at_median(nodes, 2 * node, points.first(half), depth_left - 1);
    if (end == 2) split_at_median(nodes, 2 * node + 1, points.subspan(half), depth_left - 1);
  });
}

size_t node_count(size_t points) {
  return points == 0 ? 0 : 2 * std::bit_ceil((points + kMaxLeafPoints - 1) / kMaxLeafPoints);
}

/// Reorders `points` into a k-d tree, and returns the bounds of its nodes.
std::vector<Bounds> build_tree(std::span<io::ScanPoint> points) {
  std::vector<Bounds> nodes(node_count(points.size()));
  if (!points.empty()) split_at_median(nodes, kRoot, points, std::countr_zero(nodes.size() / 2));
  return nodes;
}

/// A depth-first kNN search of the tree.
class KnnSearch {
 public:
  KnnSearch(std::span<const Bounds> nodes, const Vec3& query, size_t count)
      : nodes_(nodes), query_(query), count_(count) {}

  void search(size_t node, PointStore::Points points) {
    if (squared_distance_to(nodes_[node]) >= max_squared_distance_) return;
    if (nodes_[node].min == nodes_[node].max) {
      consider(nodes_[node].min);
    } else if (2 * node >= nodes_.size()) {
      for (const io::ScanPoint& point : points) consider(point.xyz);
    } else {
      const std::array halves{points.first(points.size() / 2), points.subspan(points.size() / 2)};
      const size_t nearer =
          squared_distance_to(nodes_[2 * node + 1]) < squared_distance_to(nodes_[2 * node]) ? 1 : 0;
      for (const size_t half : {nearer, 1 - nearer}) search(2 * node + half, halves[half]);
    }
  }

  std::vector<Vec3> positions() const { return transformed(neighbours_, &Neighbour::second); }

 private:
  using Neighbour = std::pair<double, Vec3>;

  double squared_distance_to(const Vec3& position) const {
    const Vec3 gap{position[0] - query_[0], position[1] - query_[1], position[2] - query_[2]};
    return gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2];
  }

  double squared_distance_to(const Bounds& box) const {
    Vec3 nearest{};
    for (size_t axis = 0; axis < 3; ++axis)
      nearest[axis] = std::clamp(query_[axis], box.min[axis], box.max[axis]);
    return squared_distance_to(nearest);
  }

  void consider(const Vec3& position) {
    const double squared = squared_distance_to(position);
    if (squared >= max_squared_distance_) return;
    const Neighbour candidate(squared, position);
    const auto slot = std::ranges::lower_bound(neighbours_, candidate);
    if (slot != neighbours_.end() && *slot == candidate) return;
    neighbours_.insert(slot, candidate);
    if (neighbours_.size() > count_) neighbours_.pop_back();
    if (neighbours_.size() == count_) max_squared_distance_ = neighbours_.back().first;
  }

  std::span<const Bounds> nodes_;
  Vec3 query_;
  size_t count_;
  std::vector<Neighbour> neighbours_;
  double max_squared_distance_ = INFINITY;
};

}  // namespace

Area Area::of(const Bounds& bounds) {
  const auto past = [](double edge) { return std::nextafter(edge, INFINITY); };
  return {{bounds.min[0], bounds.min[1]}, {past(bounds.max[0]), past(bounds.max[1])}};
}

Area Area::around(const Vec3& centre, double radius) { return of({centre, centre}).grown(radius); }

Area Area::grown(double margin) const {
  return {{low[0] - margin, low[1] - margin}, {high[0] + margin, high[1] + margin}};
}

PointStoreBuilder::PointStoreBuilder(Storage storage, Cache* cache, const CacheKey& key) {
  if (storage == Storage::kDisk) draft_.emplace(cache, key);
}

void PointStoreBuilder::add(PointStore::Points points, std::span<const float> extra_values) {
  if (!draft_) {
    points_.insert(points_.end(), points.begin(), points.end());
    extra_values_.insert(extra_values_.end(), extra_values.begin(), extra_values.end());
    return;
  }
  draft_->append({reinterpret_cast<const char*>(points.data()), points.size_bytes()});
  if (extra_values.empty()) return;
  if (!extra_draft_) extra_draft_.emplace();
  extra_draft_->append(
      {reinterpret_cast<const char*>(extra_values.data()), extra_values.size_bytes()});
}

/// An entry's payload is the points, their tree and the extra values.
std::shared_ptr<const PointStore> PointStoreBuilder::finish(Json index) {
  if (!draft_) return std::make_shared<PointStore>(std::move(points_), std::move(extra_values_));
  const size_t count = draft_->file().size() / sizeof(io::ScanPoint);
  {
    const MappedFile file(draft_->file(), /*editable=*/true);
    auto* points = reinterpret_cast<io::ScanPoint*>(const_cast<char*>(file.bytes().data()));
    draft_->append(bytes_of(build_tree({points, count})));
  }
  constexpr size_t kBlockSize = 1 << 20;
  for (size_t at = 0; extra_draft_ && at < extra_draft_->file().size(); at += kBlockSize)
    draft_->append(extra_draft_->file().read(at, kBlockSize));
  return std::make_shared<PointStore>(draft_->finish(std::move(index)), count);
}

PointStore::PointStore(const CacheEntry& entry, size_t count)
    : file_(entry.file),
      points_(reinterpret_cast<const io::ScanPoint*>(entry.payload.data()), count),
      nodes_(reinterpret_cast<const Bounds*>(points_.data() + count), node_count(count)) {
  const std::string_view rest = entry.payload.substr(points_.size_bytes() + nodes_.size_bytes());
  extra_values_ = {reinterpret_cast<const float*>(rest.data()), rest.size() / sizeof(float)};
}

PointStore::PointStore(std::vector<io::ScanPoint> points, std::vector<float> extra_values)
    : points_in_memory_(std::move(points)),
      nodes_in_memory_(build_tree(points_in_memory_)),
      extra_values_in_memory_(std::move(extra_values)),
      points_(points_in_memory_),
      nodes_(nodes_in_memory_),
      extra_values_(extra_values_in_memory_) {}

void PointStore::visit_node(size_t node, Points points, const Area& area,
                            const std::function<void(Points)>& visit) const {
  if (!area.meets(nodes_[node])) return;
  if (2 * node >= nodes_.size()) {
    visit(points);
    return;
  }
  visit_node(2 * node, points.first(points.size() / 2), area, visit);
  visit_node(2 * node + 1, points.subspan(points.size() / 2), area, visit);
}

void PointStore::for_each_leaf(const Area& area, const std::function<void(Points)>& visit) const {
  if (!points_.empty()) visit_node(kRoot, points_, area, visit);
}

void PointStore::for_each_sample(size_t count,
                                 const std::function<void(const io::ScanPoint&)>& visit) const {
  constexpr size_t kPointsBetweenReleases = 200'000;
  count = std::min(count, points_.size());
  for (size_t i = 0, released_at = 0; i < count; ++i) {
    const size_t position = (2 * i + 1) * points_.size() / (2 * count);
    visit(points_[position]);
    if (position < released_at + kPointsBetweenReleases) continue;
    release();
    released_at = position;
  }
  release();
}

std::vector<Vec3> PointStore::nearest_positions(const Vec3& query, size_t count) const {
  KnnSearch nearest(nodes_, query, count);
  if (!points_.empty()) nearest.search(kRoot, points_);
  return nearest.positions();
}

int64_t PointStore::count_upper_bound(const Area& area) const {
  int64_t count = 0;
  for_each_leaf(area, [&](Points leaf) { count += std::ssize(leaf); });
  return count;
}

}  // namespace pointveil::data
