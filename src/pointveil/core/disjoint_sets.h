#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace pointveil {

/// Union-find over the items 0 to `size` - 1. The root of a set is its lowest item.
class DisjointSets {
 public:
  explicit DisjointSets(size_t size) : parents_(size) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  int32_t root_of(int32_t item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  void join(int32_t one, int32_t other) {
    one = root_of(one);
    other = root_of(other);
    parents_[std::max(one, other)] = std::min(one, other);
  }

 private:
  std::vector<int32_t> parents_;
};

}  // namespace pointveil
