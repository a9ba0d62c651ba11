#include "pointveil/ops/box_groups.h"

#include <numeric>

namespace pointveil::ops {

double BoxIndex::reach_of(const Tensor& boxes) {
  const Tensor diagonals = boxes.slice(1, 3, 5).norm(2, 1).nan_to_num(0, 0, 0);
  return at::constant_pad_nd(diagonals, {0, 1}, 1e-9).max().item<double>();
}

std::array<double, 2> BoxIndex::cell_of(const Box& box) const {
  const auto along = [&](size_t axis) {
    return std::isfinite(box.centre[axis]) ? std::floor(box.centre[axis] / reach_) : 0;
  };
  return {along(0), along(1)};
}

std::vector<int64_t> BoxIndex::near(const Box& box) const {
  const auto [x, y] = cell_of(box);
  std::vector<int64_t> rows;
  for (const double column : {x - 1, x, x + 1}) {
    const auto end = cells_.upper_bound({column, y + 1});
    for (auto cell = cells_.lower_bound({column, y - 1}); cell != end; ++cell)
      rows.insert(rows.end(), cell->second.begin(), cell->second.end());
  }
  return rows;
}

std::vector<BoxGroup> overlapping_groups(const Tensor& a, const Tensor& b) {
  const std::vector<Box> firsts = as_boxes(a);
  BoxIndex index(std::max(BoxIndex::reach_of(a), BoxIndex::reach_of(b)));
  for (int64_t row = 0; row < std::ssize(firsts); ++row) index.add(firsts[row], row);

  // Each of `a` leads, or follows another. One more leader has those of `b` that meet none.
  std::vector<int64_t> leaders(firsts.size() + 1);
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&](int64_t row) {
    while (leaders[row] != row) row = leaders[row] = leaders[leaders[row]];
    return row;
  };
  const auto radius_of = [](const Box& box) { return std::hypot(box.size[0], box.size[1]) / 2; };
  std::vector<int64_t> met;
  for (const Box& box : as_boxes(b)) {
    int64_t& own = met.emplace_back(std::ssize(firsts));
    for (const int64_t row : index.near(box)) {
      const Box& other = firsts[row];
      const double apart =
          std::hypot(box.centre[0] - other.centre[0], box.centre[1] - other.centre[1]);
      if (apart > radius_of(box) + radius_of(other)) continue;
      if (own == std::ssize(firsts)) own = row;
      leaders[leader_of(row)] = leader_of(own);
    }
  }
  std::vector<BoxGroup> groups(leaders.size());
  for (int64_t row = 0; row < std::ssize(firsts); ++row) groups[leader_of(row)].of_a.push_back(row);
  for (int64_t row = 0; row < std::ssize(met); ++row)
    groups[leader_of(met[row])].of_b.push_back(row);
  std::erase_if(groups,
                [](const BoxGroup& group) { return group.of_a.empty() && group.of_b.empty(); });
  return groups;
}

}  // namespace pointveil::ops
