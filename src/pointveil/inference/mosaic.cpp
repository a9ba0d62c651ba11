#include "pointveil/inference/mosaic.h"

namespace pointveil::inference {
namespace {

/// The length that two boxes share along an axis; less than 0 by the gap between them.
double shared_length(const Bounds& a, const Bounds& b, size_t axis) {
  return std::min(a.max[axis], b.max[axis]) - std::max(a.min[axis], b.min[axis]);
}

bool overlap_much(const Bounds& a, const Bounds& b) {
  const auto shared_area = [](const Bounds& p, const Bounds& q) {
    return std::max(0.0, shared_length(p, q, 0)) * std::max(0.0, shared_length(p, q, 1));
  };
  return shared_area(a, b) > std::min(shared_area(a, a), shared_area(b, b)) / 4;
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

  std::vector<bool> alone(scans_.size());
  for (auto a = west_to_east.begin(); a != west_to_east.end(); ++a) {
    for (auto b = a + 1; b != west_to_east.end() && bounds(*b).min[0] <= bounds(*a).max[0] + reach;
         ++b) {
      if ((alone[*a] && alone[*b]) || shared_length(bounds(*a), bounds(*b), 1) < -reach ||
          shared_length(bounds(*a), bounds(*b), 2) < -reach ||
          crs_of(scans_[*a]) != crs_of(scans_[*b])) {
        continue;
      }
      if (overlap_much(bounds(*a), bounds(*b))) alone[*a] = alone[*b] = true;
      neighbours_[*a].push_back(*b);
      neighbours_[*b].push_back(*a);
    }
  }
  for (size_t i = 0; i < scans_.size(); ++i) {
    std::erase_if(neighbours_[i], [&](size_t other) { return alone[i] || alone[other]; });
  }
}

void Mosaic::find_surveys() {
  survey_of_scan_.resize(scans_.size());
  std::vector<bool> seen(scans_.size());
  for (size_t first = 0; first < scans_.size(); ++first) {
    if (seen[first]) continue;
    seen[first] = true;
    std::vector members{first};
    Bounds whole = scans_[first].summary.bounds;
    data::IntensityCounts intensities;
    for (size_t next = 0; next < members.size(); ++next) {
      const data::ScanSummary& summary = scans_[members[next]].summary;
      whole.include(summary.bounds);
      if (summary.intensities.size() > 1) {
        for (const auto& [bin, count] : summary.intensities) intensities[bin] += count;
      }
      for (const size_t other : neighbours_[members[next]]) {
        if (!seen[other]) members.push_back(other);
        seen[other] = true;
      }
    }
    const Survey survey{whole.min, std::make_shared<data::IntensityRanks>(intensities)};
    for (const size_t member : members) survey_of_scan_[member] = survey;
  }
}

Surroundings Mosaic::around(size_t index) {
  const std::vector<size_t>& neighbours = neighbours_.at(index);
  for (size_t i = 0; i < scans_.size(); ++i) {
    if (i != index && std::ranges::count(neighbours, i) == 0) scans_[i].store.reset();
  }
  const auto loaded = [&](size_t i) {
    if (scans_[i].store == nullptr) scans_[i] = load_(i);
    return scans_[i];
  };
  Surroundings result{
      loaded(index), {}, survey_of_scan_[index].anchor, survey_of_scan_[index].ranks};
  std::ranges::transform(neighbours, std::back_inserter(result.neighbours), loaded);
  return result;
}

}  // namespace pointveil::inference
