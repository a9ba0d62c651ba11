#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "pointveil/data/cache/cache.h"
#include "pointveil/data/cache/disk_vector.h"
#include "pointveil/io/scan_file.h"

namespace pointveil::data {

/// A half-open rectangle in x and y: it includes its lower edges and not its upper ones.
struct Area {
  std::array<double, 2> low{}, high{};

  /// Returns the smallest area that contains `bounds`.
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

/// A scan's points in a k-d tree. It is normally memory-mapped from the cache, so that a part of
/// the scan can be read without the rest.
class PointStore {
 public:
  using Points = std::span<const io::ScanPoint>;

  /// Maps an entry that a `PointStoreBuilder` wrote from `count` points.
  PointStore(const CacheEntry& entry, size_t count);
  /// Builds a store in memory. `extra_values` are as for `PointStoreBuilder::add`.
  PointStore(std::vector<io::ScanPoint> points, std::vector<float> extra_values);
  PointStore(const PointStore&) = delete;
  PointStore& operator=(const PointStore&) = delete;

  /// Visits all points, and then calls `release`.
  template <typename Visit>
  void for_each(const Visit& visit) const {
    for (const io::ScanPoint& point : points_) visit(point);
    release();
  }

  /// Drops the mapped pages from this process's resident memory. The points stay valid.
  void release() const {
    if (file_ != nullptr) file_->release();
  }

  Points points() const { return points_; }

  /// Returns a point's values in the extra channels, of which each point has `width`.
  std::span<const float> extra_values(const io::ScanPoint& point, size_t width) const {
    return extra_values_.subspan(point.row * width, width);
  }

  /// Visits the leaves, of up to 1,024 points each, whose bounds intersect `area`.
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

  /// Visits up to `count` points at even steps through the tree, and releases pages as it goes.
  void for_each_sample(size_t count, const std::function<void(const io::ScanPoint&)>& visit) const;

  /// kNN: returns up to `count` distinct positions that are nearest to `query`, nearest first.
  std::vector<Vec3> nearest_positions(const Vec3& query, size_t count) const;

  /// Returns an upper bound on the number of points in `area`, without reading any.
  int64_t count_upper_bound(const Area& area) const;

 private:
  void visit_node(size_t node, Points points, const Area& area,
                  const std::function<void(Points)>& visit) const;

  // The spans below view either this file or these vectors.
  std::shared_ptr<const MappedFile> file_;
  std::vector<io::ScanPoint> points_in_memory_;
  std::vector<Bounds> nodes_in_memory_;
  std::vector<float> extra_values_in_memory_;

  Points points_;
  std::span<const Bounds> nodes_;  ///< Node i has the children 2i and 2i + 1.
  std::span<const float> extra_values_;
};

/// Builds a `PointStore` from a stream of points.
class PointStoreBuilder {
 public:
  /// `cache` and `key` are as for `CacheDraft`, and are not used for `Storage::kMemory`.
  PointStoreBuilder(Storage storage, Cache* cache, const CacheKey& key);

  /// `extra_values` is row-major [rows, width]. It covers every row of the file in turn, whether or
  /// not that row's point is stored. The points themselves thus keep their size.
  void add(PointStore::Points points, std::span<const float> extra_values);

  /// `index` is stored with the cache entry.
  std::shared_ptr<const PointStore> finish(Json index);

 private:
  std::optional<CacheDraft> draft_, extra_draft_;
  std::vector<io::ScanPoint> points_;
  std::vector<float> extra_values_;
};

}  // namespace pointveil::data
