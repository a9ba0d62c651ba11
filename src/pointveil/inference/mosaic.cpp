#include "pointveil/inference/mosaic.h"

#include <bitset>

namespace pointveil::inference {
namespace {

/// The overlap of two boxes along an axis. It is negative if there is a gap between them.
double shared_length(const Bounds& a, const Bounds& b, size_t axis) {
  return std::min(a.max[axis], b.max[axis]) - std::max(a.min[axis], b.min[axis]);
}

/// Compares the grid cells that their samples occupy, as tiles may be cut along any line.
bool overlap_much(const data::ScanSummary& a, const data::ScanSummary& b) {
  constexpr int kCells = 24;
  const auto extent = [](const Bounds& box) {
    return std::max(box.max[0] - box.min[0], box.max[1] - box.min[1]);
  };
  const Bounds& smaller = extent(a.bounds) < extent(b.bounds) ? a.bounds : b.bounds;
  const auto cells_of = [&](const data::ScanSummary& scan) {
    std::bitset<size_t{kCells} * kCells> cells;
    for (const Vec3& point : scan.sample.get()) {
      const auto along = [&](size_t axis) {
        return (point[axis] - smaller.min[axis]) / (smaller.max[axis] - smaller.min[axis]) * kCells;
      };
      if (along(0) >= 0 && along(0) < kCells && along(1) >= 0 && along(1) < kCells) {
        cells.set(static_cast<size_t>(along(0)) * kCells + static_cast<size_t>(along(1)));
      }
    }
    return cells;
  };
  const auto first = cells_of(a);
  const auto second = cells_of(b);

  const auto shared = static_cast<double>((first & second).count());
  return shared > static_cast<double>((&smaller == &a.bounds ? first : second).count()) / 4;
}

/// The bin of the 99th percentile.
int brightest_bin(const std::vector<data::IntensityCount>& counts) {
  int64_t left = 0;
  for (const auto& entry : counts) left += entry.points;
  const int64_t above = left / 100;
  for (const auto& [bin, count] : counts) {
    left -= count;
    if (left <= above) return static_cast<int>(bin);
  }
  return 0;
}

/// Finds the lowest height above any low noise, which must not move the voxel lattice. That is the
/// top of the last wide gap among the lowest points, if there is such a gap.
std::optional<double> floor_of(const std::vector<data::Scan>& scans,
                               const std::vector<size_t>& members) {
  constexpr double kWideGap = 0.5;  // in metres
  constexpr size_t kOneIn = 10;
  std::vector<double> lowest;
  size_t points = 0;
  for (const size_t member : members) {
    append(lowest, scans[member].summary.lowest.get());
    std::ranges::sort(lowest);
    lowest.resize(std::min(lowest.size(), data::ScanSummary::kLowestKept));
    points += scans[member].summary.usable;
  }
  for (size_t i = std::min(lowest.size(), 2 + points / kOneIn); i-- > 1;) {
    if (lowest[i] - lowest[i - 1] > kWideGap) return lowest[i];
  }
  return std::nullopt;
}

std::string crs_of(const data::Scan& scan) {
  return scan.summary.facts.crs.value_or(io::Crs()).name;
}

}  // namespace

Mosaic::Mosaic(std::vector<data::Scan> scans, double reach, Load load)
    : scans_(std::move(scans)), load_(std::move(load)), neighbours_(scans_.size()) {
  find_neighbours(reach);
  find_surveys();
}

void Mosaic::find_neighbours(double reach) {
  const auto bounds = [&](size_t i) -> const Bounds& { return scans_[i].summary.bounds; };
  std::vector<size_t> west_to_east;
  for (size_t i = 0; i < scans_.size(); ++i) {
    if (scans_[i].summary.usable > 0) west_to_east.push_back(i);
  }
  std::ranges::sort(west_to_east, {}, [&](size_t i) { return bounds(i).min[0]; });

  std::vector<bool> stands_alone(scans_.size());
  for (auto a = west_to_east.begin(); a != west_to_east.end(); ++a) {
    for (auto b = a + 1; b != west_to_east.end() && bounds(*b).min[0] <= bounds(*a).max[0] + reach;
         ++b) {
      if ((stands_alone[*a] && stands_alone[*b]) ||
          shared_length(bounds(*a), bounds(*b), 1) < -reach ||
          shared_length(bounds(*a), bounds(*b), 2) < -reach ||
          crs_of(scans_[*a]) != crs_of(scans_[*b])) {
        continue;
      }
      if (overlap_much(scans_[*a].summary, scans_[*b].summary))
        stands_alone[*a] = stands_alone[*b] = true;
      neighbours_[*a].push_back(*b);
      neighbours_[*b].push_back(*a);
    }
  }
  for (size_t i = 0; i < scans_.size(); ++i) {
    std::erase_if(neighbours_[i],
                  [&](size_t other) { return stands_alone[i] || stands_alone[other]; });
  }
}

void Mosaic::find_surveys() {
  anchors_.resize(scans_.size());
  std::vector<bool> seen(scans_.size());
  for (size_t first = 0; first < scans_.size(); ++first) {
    if (seen[first]) continue;
    seen[first] = true;
    std::vector members{first};
    Bounds whole = scans_[first].summary.bounds;
    for (size_t next = 0; next < members.size(); ++next) {
      whole.include(scans_[members[next]].summary.bounds);
      for (const size_t other : neighbours_[members[next]]) {
        if (!seen[other]) members.push_back(other);
        seen[other] = true;
      }
    }
    whole.min[2] = floor_of(scans_, members).value_or(whole.min[2]);
    for (const size_t member : members) anchors_[member] = whole.min;
    pool_intensities(members);
  }
}

/// Tiles whose intensity ranges differ by more than a factor of four come from different sensors.
void Mosaic::pool_intensities(const std::vector<size_t>& members) {
  constexpr int kBinsInFactorOfFour = 256;
  std::multimap<int, data::Scan*> by_range;
  for (const size_t member : members) {
    const auto counts = scans_[member].summary.intensities.get();
    if (counts.size() > 1) by_range.emplace(brightest_bin(counts), &scans_[member]);
  }
  for (auto first = by_range.begin(); first != by_range.end();) {
    std::map<int64_t, int64_t> pooled;
    auto end = first;
    for (int last = first->first; end != by_range.end() && end->first - last <= kBinsInFactorOfFour;
         ++end) {
      for (const auto& [bin, count] : end->second->summary.intensities.get()) pooled[bin] += count;
      last = end->first;
    }
    std::vector<data::IntensityCount> counts;
    for (const auto& [bin, count] : pooled) counts.push_back({bin, count});
    const auto ranks = std::make_shared<data::IntensityRanks>(counts);
    for (; first != end; ++first) first->second->ranks = ranks;
  }
}

SceneContext Mosaic::around(size_t index) {
  const std::vector<size_t>& neighbours = neighbours_.at(index);
  for (const size_t i : std::exchange(loaded_, neighbours)) {
    if (i != index && !contains(neighbours, i)) scans_[i].store.reset();
  }
  loaded_.push_back(index);
  const auto loaded = [&](size_t i) {
    if (scans_[i].store == nullptr) {
      const data::Scan again = load_(i);
      if (again.summary.content_hash != scans_[i].summary.content_hash)
        throw Error("{} was changed while it was in use: run this again", again.path.string());
      scans_[i].store = again.store;
    }
    return scans_[i];
  };
  return {loaded(index), transformed(neighbours, loaded), anchors_[index]};
}

}  // namespace pointveil::inference
