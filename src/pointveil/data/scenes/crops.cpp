#include "pointveil/data/scenes/crops.h"

#include <set>

#include "pointveil/data/scenes/scene_builder.h"

namespace pointveil::data {
namespace {

constexpr int64_t kMaxCentres = 4096;  // of each class in each scan

/// Up to `count` points that are nearest to `centre` in x and y, within a cylinder whose radius and
/// half-height are `max_radius`.
std::vector<const io::ScanPoint*> nearest_points(const PointStore& store, const Vec3& centre,
                                                 int64_t count, double max_radius) {
  std::vector<std::pair<double, const io::ScanPoint*>> in_radius;
  for (int step = 24; step >= 0 && std::ssize(in_radius) < count; --step) {
    const double radius = max_radius * std::exp2(-step / 3.0);
    const Area area = Area::around(centre, radius);
    if (step > 0 && store.count_upper_bound(area) < count * 3 / 2) continue;
    in_radius.clear();
    store.for_each_leaf(area, [&](PointStore::Points leaf) {
      for (const io::ScanPoint& point : leaf) {
        const Vec3 offset{point.xyz[0] - centre[0], point.xyz[1] - centre[1],
                          point.xyz[2] - centre[2]};
        const double squared = offset[0] * offset[0] + offset[1] * offset[1];
        if (squared <= radius * radius && std::abs(offset[2]) <= max_radius)
          in_radius.emplace_back(squared, &point);
      }
    });
  }
  double max_squared = INFINITY;
  if (std::ssize(in_radius) > count) {
    auto by_distance = in_radius;
    std::ranges::nth_element(by_distance, by_distance.begin() + (count - 1));
    max_squared = by_distance[count - 1].first;
  }
  // The store's order is kept, as it is good for locality.
  std::vector<const io::ScanPoint*> points;
  for (const auto& [squared, point] : in_radius) {
    if (squared <= max_squared && std::ssize(points) < count) points.push_back(point);
  }
  return points;
}

/// Turns the partial labels among a crop's "label" into the field "excluded".
void split_off_partial_labels(PointCloud& crop, const TrainingLabels& labels) {
  const int64_t classes = std::ssize(labels.classes());
  const Tensor table =
      at::zeros({1 + std::ssize(labels.partial()), labels.model_classes()}, at::kBool);
  for (int64_t row = 1; const PartialLabel& label : labels.partial())
    table[row++].index_fill_(0, at::tensor(label.excluded), true);
  Tensor& rows = crop.fields.at("label");
  crop.fields["excluded"] = gather_rows(table, (rows - classes + 1).clamp_min(0));
  rows.masked_fill_(rows >= classes, -1);
}

}  // namespace

Crops::Crops(const std::vector<Scan>& scans, TrainingLabels labels, transforms::SceneInput input)
    : labels_(std::move(labels)), input_(std::move(input)) {
  std::vector<int64_t> labelled(labels_.size());
  for (const Scan& scan : scans) {
    LabelledScan source{sources_.size(), scan, std::vector<Centres>(labelled.size())};
    collect_centres(source);
    int64_t in_scan = 0;
    for (size_t row = 0; row < labelled.size(); ++row) {
      in_scan += source.classes[row].count;
      labelled[row] += source.classes[row].count;
    }
    scan_of_item_.insert(scan_of_item_.end(), (in_scan + input_.points - 1) / input_.points,
                         sources_.size());
    sources_.push_back(std::move(source));
  }

  double total = 0;
  double weighted = 0;
  const auto class_weight = [&](int64_t count) {
    return count == 0 ? 0 : std::pow(count, -input_.balance);
  };
  for (const int64_t count : labelled) {
    total += static_cast<double>(count);
    weighted += static_cast<double>(count) * class_weight(count);
  }
  for (const int64_t count : labelled)
    weights_.push_back(static_cast<float>(class_weight(count) * total / weighted));
}

int64_t Crops::labelled_places() const {
  constexpr int64_t kEnough = 10'000;
  const double side = 4 * input_.voxel;
  int64_t count = 0;
  for (const LabelledScan& source : sources_) {
    for (const Centres& centres : source.classes) {
      std::set<Vec3> cells;
      for (const uint32_t index : centres.candidates.get()) {
        const auto& [x, y, z] = source.scan.store->points()[index].xyz;
        cells.insert({std::floor(x / side), std::floor(y / side), std::floor(z / side)});
      }
      count += std::ssize(cells);
    }
    source.scan.store->release();
    if (count >= kEnough) return kEnough;
  }
  return count;
}

void Crops::collect_centres(LabelledScan& source) const {
  Random random("centres");
  std::vector<std::vector<uint32_t>> candidates(source.classes.size());
  uint32_t point_index = 0;
  source.scan.store->for_each([&](const io::ScanPoint& point) {
    if (const int64_t row = labels_.of(source.index, point); row >= 0) {
      if (const int64_t count = ++source.classes[row].count; count <= kMaxCentres) {
        candidates[row].push_back(point_index);
      } else if (const int64_t slot = random.below(count); slot < kMaxCentres) {
        candidates[row][slot] = point_index;
      }
    }
    ++point_index;
  });
  for (size_t row = 0; row < candidates.size(); ++row)
    source.classes[row].candidates = DiskVector(candidates[row]);
}

const io::ScanPoint& Crops::sample_centre(const LabelledScan& source, Random& random) const {
  std::vector<double> cumulative;
  double total = 0;
  for (const Centres& centres : source.classes) {
    cumulative.push_back(total += static_cast<double>(centres.count) * weights_[cumulative.size()]);
  }
  const auto chosen = std::ranges::lower_bound(cumulative, total * (1 - random.uniform()));
  const std::vector<uint32_t> candidates =
      source.classes[chosen - cumulative.begin()].candidates.get();
  return source.scan.store->points()[candidates[random.below(std::ssize(candidates))]];
}

PointCloud Crops::draw(int64_t item, Random& random) const {
  const LabelledScan& source = sources_[scan_of_item_.at(item)];
  const Vec3& centre = sample_centre(source, random).xyz;
  const double max_radius = static_cast<double>(input_.window) * input_.voxel / 2;

  Scan scan = source.scan;
  scan.ranks = std::make_shared<IntensityRanks>(scan.summary.intensities.get());
  SceneBuilder builder(centre);
  std::vector<int64_t> labels;
  std::vector<float> weights;
  for (const io::ScanPoint* point :
       nearest_points(*source.scan.store, centre, input_.points, max_radius)) {
    builder.add(scan, *point);
    labels.push_back(labels_.of(source.index, *point));
    weights.push_back(labels.back() < 0 ? 0 : weights_[labels.back()]);
  }
  PointCloud crop = builder.finish(centre);
  crop.fields["label"] = at::tensor(labels);
  crop.fields["weight"] = at::tensor(weights);
  if (!labels_.partial().empty()) split_off_partial_labels(crop, labels_);
  scan.store->release();
  return crop;
}

}  // namespace pointveil::data
