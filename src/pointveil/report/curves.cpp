#include "pointveil/report/curves.h"

namespace pointveil::report {

void Curves::add(const std::string& name, int64_t step, double value) {
  std::vector<Point>& points = points_[name];
  if (points.empty() || points.back().step / steps_per_point_ != step / steps_per_point_) {
    points.emplace_back();
  }
  points.back() = {step, points.back().sum + value, points.back().count + 1};
}

Json Curves::to_json() const {
  Json all = Json::object();
  for (const auto& [name, points] : points_) {
    for (const Point& point : points) all[name].push_back({point.step, point.sum / point.count});
  }
  return all;
}

}  // namespace pointveil::report
