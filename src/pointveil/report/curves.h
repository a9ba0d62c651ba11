#pragma once

#include <map>
#include <string>
#include <vector>

#include "pointveil/core/json.h"

namespace pointveil::report {

/// Training curves. Consecutive steps are averaged, so that a run of any length fits on a page.
class Curves {
 public:
  explicit Curves(int64_t steps) : steps_per_point_(1 + steps / kMaxPoints) {}

  /// Adds a value to the curve `name`. Steps must not decrease.
  void add(const std::string& name, int64_t step, double value);
  /// Returns {name: [[step, value], ...]}.
  Json to_json() const;

 private:
  static constexpr int64_t kMaxPoints = 400;
  struct Point {
    int64_t step = 0;
    double sum = 0;
    double count = 0;
  };

  int64_t steps_per_point_;
  std::map<std::string, std::vector<Point>> points_;
};

}  // namespace pointveil::report
