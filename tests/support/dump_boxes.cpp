// dump_boxes IN OUT: the geometry of the boxes `a` and `b` and the points `xyz` of IN, and the
// matching of its `costs`, for comparison with other libraries.

#include <iostream>

#include "pointveil/io/safetensors.h"
#include "pointveil/ops/assignment.h"
#include "pointveil/ops/boxes.h"

int main(int argc, char** argv) try {
  using namespace pointveil;
  if (argc != 3) throw std::invalid_argument("usage: dump_boxes IN OUT");
  const NamedTensors given = TensorFile::read(argv[1]).tensors;
  const Tensor& a = given.at("a");
  const Tensor& b = given.at("b");
  const auto single = [](const Tensor& values) { return values.to(at::kFloat); };
  TensorFile{{{"ground", single(ops::box_ious(a, b, ops::Overlap::kBev))},
              {"volume", single(ops::box_ious(a, b, ops::Overlap::kVolume))},
              {"generalised", single(ops::box_gious(a, b))},
              {"paired", ops::paired_gious(a, b)},
              {"inside", single(ops::points_in_boxes(given.at("xyz"), a))},
              {"matches", ops::cheapest_assignment(given.at("costs"))}}}
      .write(argv[2]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
