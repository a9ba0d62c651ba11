#pragma once

#include <map>
#include <string>
#include <vector>

#include "pointveil/core/json.h"

namespace pointveil::report {

/// Values over the steps of a run, averaged in runs of steps so that any run fits on a page.
class Curves {
 public:
  explicit Curves(int64_t steps) : steps_per_point_(1 + steps / kMaxPoints) {}

  /// Steps must not fall.
  void add(const std::string& name, int64_t step, double value);
  /// {name: [[step, value], ...]}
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
