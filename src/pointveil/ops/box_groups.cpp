#include "pointveil/ops/box_groups.h"

#include <numeric>

namespace pointveil::ops {

double BoxIndex::cell_size_for(const Tensor& boxes) {
  const Tensor diagonals = boxes.slice(1, 3, 5).norm(2, 1).nan_to_num(0, 0, 0);
  return at::constant_pad_nd(diagonals, {0, 1}, 1e-9).max().item<double>();
}

std::array<double, 2> BoxIndex::cell_of(const Box& box) const {
  const auto along = [&](size_t axis) {
    return std::isfinite(box.centre[axis]) ? std::floor(box.centre[axis] / cell_size_) : 0;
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
  const std::vector<Box> boxes_a = as_boxes(a);
  BoxIndex index(std::max(BoxIndex::cell_size_for(a), BoxIndex::cell_size_for(b)));
  for (int64_t row = 0; row < std::ssize(boxes_a); ++row) index.add(boxes_a[row], row);

  // Union-find over the boxes of `a`. One extra set collects the boxes of `b` that are near none.
  std::vector<int64_t> parents(boxes_a.size() + 1);
  std::iota(parents.begin(), parents.end(), 0);
  const auto root_of = [&](int64_t row) {
    while (parents[row] != row) row = parents[row] = parents[parents[row]];
    return row;
  };
  const auto radius_of = [](const Box& box) { return std::hypot(box.size[0], box.size[1]) / 2; };
  std::vector<int64_t> first_matches;
  for (const Box& box : as_boxes(b)) {
    int64_t& first_match = first_matches.emplace_back(std::ssize(boxes_a));
    for (const int64_t row : index.near(box)) {
      const Box& other = boxes_a[row];
      const double distance =
          std::hypot(box.centre[0] - other.centre[0], box.centre[1] - other.centre[1]);
      if (distance > radius_of(box) + radius_of(other)) continue;
      if (first_match == std::ssize(boxes_a)) first_match = row;
      parents[root_of(row)] = root_of(first_match);
    }
  }
  std::vector<BoxGroup> groups(parents.size());
  for (int64_t row = 0; row < std::ssize(boxes_a); ++row)
    groups[root_of(row)].rows_a.push_back(row);
  for (int64_t row = 0; row < std::ssize(first_matches); ++row)
    groups[root_of(first_matches[row])].rows_b.push_back(row);
  std::erase_if(groups,
                [](const BoxGroup& group) { return group.rows_a.empty() && group.rows_b.empty(); });
  return groups;
}

}  // namespace pointveil::ops
