// label RUN: segments two in-memory point clouds, on two threads that share one model.

#include <pointveil/workflows/model.h>

#include <future>
#include <iostream>

namespace {

/// Returns [4000, 3] points of level ground, 40 m by 40 m, with a flat roof in the middle.
at::Tensor yard(double roof_height) {
  const at::Tensor xy = 40 * at::rand({4000, 2}, at::kDouble);
  const at::Tensor is_roof = (xy - 20).abs().lt(6).all(1, /*keepdim=*/true);
  return at::cat({xy, roof_height * is_roof}, 1);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2)
    throw pointveil::UsageError("give the run folder of a semantic segmentation model");
  const pointveil::Model model(argv[1], {.compute = {.threads = 1}});

  std::vector<std::future<pointveil::Prediction>> jobs;
  for (const double roof_height : {4, 8}) {
    jobs.push_back(std::async(std::launch::async,
                              [&model, xyz = yard(roof_height)] { return model.predict({xyz}); }));
  }
  for (auto& job : jobs) {
    const at::Tensor codes = job.get().codes;
    for (const auto& [code, name] : model.classes())
      std::cout << name << ": " << codes.eq(code).sum().item<int64_t>() << " points\n";
  }
  return 0;
} catch (const std::exception& failure) {
  std::cerr << pointveil::message_of(failure) << '\n';
  return 1;
}
