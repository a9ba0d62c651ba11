// pointveil_bench_step BATCH: measures the pre-training throughput of the paper's Point-UMAE in
// bf16, in shapes a second, on the GPU if there is one. It needs no layer after train, and no
// library but LibTorch.

#include <iostream>

#include "paper_training.h"
#include "pointveil/core/error.h"
#include "pointveil/ops/gpu/device.h"

int main(int argc, char** argv) try {
  using namespace pointveil;
  if (argc != 2) throw UsageError("give the batch size as the only argument");
  const int64_t batch = std::stoll(argv[1]);
  const ContextScope scope(
      {.precision = Precision::kBf16, .device = ops::gpu::device_for(0).value_or(at::kCPU)});
  PaperTraining training(batch);
  const auto step = [&] { training.step(); };
  median_seconds(2, step);  // to warm up
  fmt::print("{}: pretrain {:.1f} shapes/s\n", context().device.str(),
             static_cast<double>(batch) / median_seconds(5, step));
  return 0;
} catch (const std::exception& failure) {
  std::cerr << pointveil::message_of(failure) << '\n';
  return 1;
}
