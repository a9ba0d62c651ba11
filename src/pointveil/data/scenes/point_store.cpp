#include "pointveil/data/scenes/point_store.h"

#include <ATen/Parallel.h>

#include <bit>

namespace pointveil::data {
namespace {

constexpr size_t kMaxLeafPoints = 1024;
constexpr size_t kRoot = 1;

Bounds bounds_of(PointStore::Points points) {
  Bounds bounds{points[0].xyz, points[0].xyz};
  for (const io::ScanPoint& point : points) bounds.include({point.xyz, point.xyz});
  return bounds;
}

void order(std::span<Bounds> nodes, size_t node, std::span<io::ScanPoint> points, int depth_left) {
  const Bounds& bounds = nodes[node] = bounds_of(points);
  if (depth_left == 0) return;
  const size_t widest = std::ranges::max(
      {0, 1, 2}, {}, [&](size_t axis) { return bounds.max[axis] - bounds.min[axis]; });
  const size_t half = points.size() / 2;
  std::ranges::nth_element(points, points.begin() + static_cast<ptrdiff_t>(half), {},
                           [widest](const io::ScanPoint& point) { return point.xyz[widest]; });
  at::parallel_for(0, 2, 1, [&](int64_t first, int64_t end) {
    if (first == 0) order(nodes, 2 * node, points.first(half), depth_left - 1);
    if (end == 2) order(nodes, 2 * node + 1, points.subspan(half), depth_left - 1);
  });
}

/// A depth-first kNN search of the tree.
class NearestPlaces {
 public:
  NearestPlaces(std::span<const Bounds> nodes, const Vec3& query, size_t count)
      : nodes_(nodes), query_(query), count_(count) {}

  void search(size_t node, PointStore::Points points) {
    if (squared_distance_to(nodes_[node]) >= limit_) return;
    if (nodes_[node].min == nodes_[node].max) {
      offer(nodes_[node].min);
    } else if (2 * node >= nodes_.size()) {
      for (const io::ScanPoint& point : points) offer(point.xyz);
    } else {
      const std::array halves{points.first(points.size() / 2), points.subspan(points.size() / 2)};
      const size_t nearer =
          squared_distance_to(nodes_[2 * node + 1]) < squared_distance_to(nodes_[2 * node]) ? 1 : 0;
      for (const size_t half : {nearer, 1 - nearer}) search(2 * node + half, halves[half]);
    }
  }

  std::vector<Vec3> places() const {
    std::vector<Vec3> all(found_.size());
    std::ranges::transform(found_, all.begin(), &Found::second);
    return all;
  }

 private:
  using Found = std::pair<double, Vec3>;

  double squared_distance_to(const Vec3& place) const {
    const Vec3 gap{place[0] - query_[0], place[1] - query_[1], place[2] - query_[2]};
    return gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2];
  }

  double squared_distance_to(const Bounds& box) const {
    Vec3 nearest{};
    for (size_t axis = 0; axis < 3; ++axis)
      nearest[axis] = std::clamp(query_[axis], box.min[axis], box.max[axis]);
    return squared_distance_to(nearest);
  }

  void offer(const Vec3& place) {
    const double squared = squared_distance_to(place);
    if (squared >= limit_) return;
    const Found candidate(squared, place);
    const auto slot = std::ranges::lower_bound(found_, candidate);
    if (slot != found_.end() && *slot == candidate) return;
    found_.insert(slot, candidate);
    if (found_.size() > count_) found_.pop_back();
    if (found_.size() == count_) limit_ = found_.back().first;
  }

  std::span<const Bounds> nodes_;
  Vec3 query_;
  size_t count_;
  std::vector<Found> found_;
  double limit_ = INFINITY;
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

void PointStore::build(CacheDraft& draft) {
  const MappedFile file(draft.file(), /*editable=*/true);
  const std::span points(reinterpret_cast<io::ScanPoint*>(const_cast<char*>(file.bytes().data())),
                         file.bytes().size() / sizeof(io::ScanPoint));
  if (points.empty()) return;
  const size_t leaves = std::bit_ceil((points.size() + kMaxLeafPoints - 1) / kMaxLeafPoints);
  std::vector<Bounds> nodes(2 * leaves);
  order(nodes, kRoot, points, std::countr_zero(leaves));
  draft.append(bytes_of(nodes));
}

PointStore::PointStore(const Cached& entry, size_t count)
    : file_(entry.file),
      points_(reinterpret_cast<const io::ScanPoint*>(entry.payload.data()), count) {
  const std::string_view tree = entry.payload.substr(points_.size_bytes());
  nodes_ = {reinterpret_cast<const Bounds*>(tree.data()), tree.size() / sizeof(Bounds)};
}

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
    const size_t place = (2 * i + 1) * points_.size() / (2 * count);
    visit(points_[place]);
    if (place < released_at + kPointsBetweenReleases) continue;
    release();
    released_at = place;
  }
  release();
}

std::vector<Vec3> PointStore::nearest_places(const Vec3& query, size_t count) const {
  NearestPlaces nearest(nodes_, query, count);
  if (!points_.empty()) nearest.search(kRoot, points_);
  return nearest.places();
}

int64_t PointStore::count_near(const Area& area) const {
  int64_t count = 0;
  for_each_leaf(area, [&](Points leaf) { count += std::ssize(leaf); });
  return count;
}

}  // namespace pointveil::data
