#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "pointveil/data/cache/cache.h"
#include "pointveil/io/scan_file.h"

namespace pointveil::data {

/// A rectangle in the plane, with its lower edges and without its upper ones.
struct Area {
  std::array<double, 2> low{}, high{};

  /// Holds all of `bounds`.
  static Area of(const Bounds& bounds);
  static Area everywhere() { return {{-INFINITY, -INFINITY}, {INFINITY, INFINITY}}; }
  static Area around(const Vec3& centre, double radius);

  Area grown(double margin) const;
  double side(size_t axis) const { return high.at(axis) - low.at(axis); }
  bool holds(const Vec3& point) const {
    return point[0] >= low[0] && point[0] < high[0] && point[1] >= low[1] && point[1] < high[1];
  }
  bool meets(const Bounds& bounds) const {
    return bounds.max[0] >= low[0] && bounds.min[0] < high[0] && bounds.max[1] >= low[1] &&
           bounds.min[1] < high[1];
  }
};

/// A scan's points on the disk, as a k-d tree, so that a part of it is read without the rest.
class PointStore {
 public:
  using Points = std::span<const io::ScanPoint>;

  /// Orders the points that are all that `draft` holds, and appends their tree.
  static void build(CacheDraft& draft);

  /// Of an entry that was built so, from `count` points.
  PointStore(const Cached& entry, size_t count);

  /// Visits all points. Like `release`, it leaves none in memory.
  template <typename Visit>
  void for_each(const Visit& visit) const {
    for (const io::ScanPoint& point : points_) visit(point);
    release();
  }

  /// Stops counting the points that were read as this process's memory. They stay valid.
  void release() const { file_->release(); }

  Points points() const { return points_; }

  /// Visits the leaves, of about a thousand close points each, that may have a point in `area`.
  void for_each_leaf(const Area& area, const std::function<void(Points)>& visit) const;

  /// Visits the points in `area`.
  template <typename Visit>
  void for_each_in(const Area& area, const Visit& visit) const {
    for_each_leaf(area, [&](Points leaf) {
      for (const io::ScanPoint& point : leaf) {
        if (area.holds(point.xyz)) visit(point);
      }
    });
  }

  /// Visits up to `count` points that are spread as all the points are. It releases as it goes.
  void for_each_sample(size_t count, const std::function<void(const io::ScanPoint&)>& visit) const;

  /// kNN: the `count` distinct positions that are nearest to `query`, nearest first. Fewer, if the
  /// store has no more.
  std::vector<Vec3> nearest_places(const Vec3& query, size_t count) const;

  /// The points of the leaves near `area`, without reading them: no fewer than it holds.
  int64_t count_near(const Area& area) const;

 private:
  void visit_node(size_t node, Points points, const Area& area,
                  const std::function<void(Points)>& visit) const;

  std::shared_ptr<const MappedFile> file_;
  Points points_;
  /// Node i has the children 2i and 2i + 1, each with half its points.
  std::span<const Bounds> nodes_;
};

}  // namespace pointveil::data
