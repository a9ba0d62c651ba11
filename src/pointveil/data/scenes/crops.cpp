#include "pointveil/data/scenes/crops.h"

#include "pointveil/data/scenes/scene_builder.h"

namespace pointveil::data {
namespace {

constexpr int64_t kMaxCentres = 4096;  // of each class in each scan

/// Up to `count` points that are nearest to `centre` in the plane, within `reach` along each axis.
std::vector<const io::ScanPoint*> nearest_points(const PointStore& store, const Vec3& centre,
                                                 int64_t count, double reach) {
  std::vector<std::pair<double, const io::ScanPoint*>> found;
  for (int step = 24; step >= 0 && std::ssize(found) < count; --step) {
    const double radius = reach * std::exp2(-step / 3.0);
    const Area area = Area::around(centre, radius);
    if (step > 0 && store.count_near(area) < count * 3 / 2) continue;
    found.clear();
    store.for_each_leaf(area, [&](PointStore::Points leaf) {
      for (const io::ScanPoint& point : leaf) {
        const Vec3 gap{point.xyz[0] - centre[0], point.xyz[1] - centre[1],
                       point.xyz[2] - centre[2]};
        const double squared = gap[0] * gap[0] + gap[1] * gap[1];
        if (squared <= radius * radius && std::abs(gap[2]) <= reach)
          found.emplace_back(squared, &point);
      }
    });
  }
  double limit = INFINITY;
  if (std::ssize(found) > count) {
    auto by_distance = found;
    std::ranges::nth_element(by_distance, by_distance.begin() + (count - 1));
    limit = by_distance[count - 1].first;
  }
  // In the store's order, which keeps close ones together.
  std::vector<const io::ScanPoint*> points;
  for (const auto& [squared, point] : found) {
    if (squared <= limit && std::ssize(points) < count) points.push_back(point);
  }
  return points;
}

}  // namespace

Crops::Crops(const std::vector<Scan>& scans, TrainingLabels labels, transforms::SceneInput input)
    : labels_(std::move(labels)), input_(std::move(input)), labelled_(labels_.classes().size()) {
  for (const Scan& scan : scans) {
    Labelled source{sources_.size(), scan, std::vector<Centres>(labelled_.size())};
    find_centres(source);
    int64_t in_scan = 0;
    for (size_t row = 0; row < labelled_.size(); ++row) {
      in_scan += source.classes[row].count;
      labelled_[row] += source.classes[row].count;
    }
    scan_of_item_.insert(scan_of_item_.end(), (in_scan + input_.points - 1) / input_.points,
                         sources_.size());
    sources_.push_back(std::move(source));
  }

  double points = 0;
  double weighted = 0;
  const auto favour = [&](int64_t count) {
    return count == 0 ? 0 : std::pow(count, -input_.balance);
  };
  for (const int64_t count : labelled_) {
    points += static_cast<double>(count);
    weighted += static_cast<double>(count) * favour(count);
  }
  for (const int64_t count : labelled_)
    weights_.push_back(static_cast<float>(favour(count) * points / weighted));
}

void Crops::find_centres(Labelled& source) const {
  Random random("centres");
  std::vector<std::vector<uint32_t>> some(source.classes.size());
  uint32_t place = 0;
  source.scan.store->for_each([&](const io::ScanPoint& point) {
    if (const int64_t row = labels_.of(source.number, point); row >= 0) {
      if (const int64_t count = ++source.classes[row].count; count <= kMaxCentres) {
        some[row].push_back(place);
      } else if (const int64_t slot = random.below(count); slot < kMaxCentres) {
        some[row][slot] = place;
      }
    }
    ++place;
  });
  for (size_t row = 0; row < some.size(); ++row) source.classes[row].some = DiskVector(some[row]);
}

const io::ScanPoint& Crops::draw_centre(const Labelled& source, Random& random) const {
  std::vector<double> so_far;
  double total = 0;
  for (const Centres& centres : source.classes) {
    so_far.push_back(total += static_cast<double>(centres.count) * weights_[so_far.size()]);
  }
  const auto drawn = std::ranges::lower_bound(so_far, total * (1 - random.uniform()));
  const std::vector<uint32_t> some = source.classes[drawn - so_far.begin()].some.get();
  return source.scan.store->points()[some[random.below(std::ssize(some))]];
}

PointCloud Crops::draw(int64_t item, Random& random) const {
  const Labelled& source = sources_[scan_of_item_.at(item)];
  const Vec3& centre = draw_centre(source, random).xyz;
  const double reach = static_cast<double>(input_.window) * input_.voxel / 2;

  Scan scan = source.scan;
  scan.ranks = std::make_shared<IntensityRanks>(scan.summary.intensities.get());
  SceneBuilder builder(centre);
  std::vector<int64_t> labels;
  std::vector<float> weights;
  for (const io::ScanPoint* point :
       nearest_points(*source.scan.store, centre, input_.points, reach)) {
    builder.add(scan, *point);
    labels.push_back(labels_.of(source.number, *point));
    weights.push_back(labels.back() < 0 ? 0 : weights_[labels.back()]);
  }
  PointCloud crop = builder.finish(centre);
  crop.fields["label"] = at::tensor(labels);
  crop.fields["weight"] = at::tensor(weights);
  scan.store->release();
  return crop;
}

}  // namespace pointveil::data
