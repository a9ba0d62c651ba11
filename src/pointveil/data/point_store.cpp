#include "pointveil/data/point_store.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cstdlib>

namespace pointveil::data {
namespace {

constexpr size_t kMostLeafPoints = 1024;
constexpr size_t kRoot = 1;

Path cache_folder() {
  for (const char* variable : {"POINTVEIL_CACHE", "TMPDIR"}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder != '\0') return folder;
  }
  return "/var/tmp";
}

Bounds bounds_of(PointStore::Points points) {
  Bounds bounds{points[0].xyz, points[0].xyz};
  for (const io::ScanPoint& point : points) bounds.include({point.xyz, point.xyz});
  return bounds;
}

}  // namespace

Area Area::of(const Bounds& bounds) {
  const auto past = [](double edge) { return std::nextafter(edge, INFINITY); };
  return {{bounds.min[0], bounds.min[1]}, {past(bounds.max[0]), past(bounds.max[1])}};
}

Area Area::around(const Vec3& centre, double radius) { return of({centre, centre}).grown(radius); }

Area Area::grown(double margin) const {
  return {{low[0] - margin, low[1] - margin}, {high[0] + margin, high[1] + margin}};
}

PointStore::PointStore() {
  const auto shown =
      fmt::format("the cache in {} (POINTVEIL_CACHE moves it)", cache_folder().string());
  std::string name = cache_folder() / "pointveil-XXXXXX";
  const int made = ::mkstemp(name.data());
  if (made < 0) throw Error("cannot write {}: {}", shown, std::generic_category().message(errno));
  file_ = std::make_unique<File>(name, O_RDWR, shown);
  ::unlink(name.c_str());
  ::close(made);
}

PointStore::~PointStore() {
  if (!points_.empty()) ::munmap(points_.data(), points_.size_bytes());
}

void PointStore::add(Points points) {
  file_->write({reinterpret_cast<const char*>(points.data()), points.size_bytes()});
  size_ += points.size();
}

void PointStore::finish() {
  const std::unique_ptr<File> file = std::move(file_);  // the mapping keeps it alive
  if (size_ == 0) return;
  void* const start = ::mmap(nullptr, size_ * sizeof(io::ScanPoint), PROT_READ | PROT_WRITE,
                             MAP_SHARED, file->descriptor(), 0);
  if (start == MAP_FAILED)
    throw Error("cannot map the cache: {}", std::generic_category().message(errno));
  points_ = {static_cast<io::ScanPoint*>(start), size_};

  const size_t leaves = std::bit_ceil((size_ + kMostLeafPoints - 1) / kMostLeafPoints);
  nodes_.resize(2 * leaves);
  order(kRoot, points_, std::countr_zero(leaves));
}

void PointStore::order(size_t node, std::span<io::ScanPoint> points, int depth_left) {
  const Bounds& bounds = nodes_[node] = bounds_of(points);
  if (depth_left == 0) return;
  const size_t widest = std::ranges::max(
      {0, 1, 2}, {}, [&](size_t axis) { return bounds.max[axis] - bounds.min[axis]; });
  const size_t half = points.size() / 2;
  std::ranges::nth_element(points, points.begin() + static_cast<ptrdiff_t>(half), {},
                           [widest](const io::ScanPoint& point) { return point.xyz[widest]; });
  at::parallel_for(0, 2, 1, [&](int64_t first, int64_t end) {
    if (first == 0) order(2 * node, points.first(half), depth_left - 1);
    if (end == 2) order(2 * node + 1, points.subspan(half), depth_left - 1);
  });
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

int64_t PointStore::count_near(const Area& area) const {
  int64_t count = 0;
  for_each_leaf(area, [&](Points leaf) { count += std::ssize(leaf); });
  return count;
}

}  // namespace pointveil::data
