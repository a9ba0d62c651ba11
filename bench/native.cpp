// The parts of the benchmarks that must run within one process. It needs no layer after train.
//
//   pointveil_bench farthest|nearest|chamfer IN OUT COUNT   an op on the clouds `a` and `b` of IN
//   pointveil_bench step STEPS    the paper's Point-UMAE in bf16, alternating with a large GEMM

#include <ATen/Parallel.h>

#include <dnnl.hpp>
#include <iostream>

#include "paper_training.h"
#include "pointveil/core/memory.h"
#include "pointveil/io/safetensors.h"
#include "pointveil/nn/cpu/gemm.h"
#include "pointveil/ops/chamfer.h"
#include "pointveil/ops/sampling.h"

namespace pointveil {
namespace {

Tensor run_op(const std::string& job, const Tensor& a, const Tensor& b, int64_t count) {
  if (job == "chamfer") {
    const Tensor x = a.detach().requires_grad_();
    ops::chamfer_distance({x}, {b}).sum().backward();
    return x.grad();
  }
  std::vector<Tensor> rows(a.size(0));
  const auto run_clouds = [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      rows[i] = job == "farthest" ? ops::farthest_points(a[i], count)
                                  : ops::nearest_neighbours(b[i], a[i], count).rows;
  };
  if (rows.size() > 1) {
    at::parallel_for(0, a.size(0), 1, run_clouds);
    return at::stack(rows);
  }
  run_clouds(0, 1);  // with one cloud, the op itself runs in parallel
  return rows[0].unsqueeze(0);
}

void time_op(const std::string& job, const Path& in, const Path& out, int64_t count) {
  const NamedTensors clouds = TensorFile::read(in).tensors;
  Tensor result;
  const double seconds =
      median_seconds(0.3, [&] { result = run_op(job, clouds.at("a"), clouds.at("b"), count); });
  TensorFile{{{"result", result}}}.write(out);
  fmt::print("seconds {}\n", seconds);
}

/// oneDNN's best case: bf16 operands, with the weights already in the layout that it prefers.
std::function<void()> large_gemm(int64_t side) {
  using Memory = dnnl::memory;
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  const auto square = [&](Memory::data_type type, Memory::format_tag tag) {
    return Memory::desc({side, side}, type, tag);
  };
  const dnnl::matmul::primitive_desc description(
      engine, square(Memory::data_type::bf16, Memory::format_tag::ab),
      square(Memory::data_type::bf16, Memory::format_tag::any),
      square(Memory::data_type::f32, Memory::format_tag::ab));
  const Tensor values =
      at::randn({2, static_cast<int64_t>(description.weights_desc().get_size())}).to(at::kBFloat16);
  const std::unordered_map<int, Memory> operands{
      {DNNL_ARG_SRC, Memory(description.src_desc(), engine, values[0].data_ptr())},
      {DNNL_ARG_WEIGHTS, Memory(description.weights_desc(), engine, values[1].data_ptr())},
      {DNNL_ARG_DST, Memory(description.dst_desc(), engine)}};
  return [values, operands, matmul = dnnl::matmul(description),
          stream = dnnl::stream(engine)]() mutable {
    matmul.execute(stream, operands);
    stream.wait();
  };
}

void time_steps(int64_t steps) {
  constexpr int64_t kSide = 2048;
  const ContextScope scope({.precision = Precision::kBf16});
  PaperTraining training(/*batch=*/32);
  const std::function<void()> gemm = large_gemm(kSide);
  training.step();
  for (int64_t i = 0; i < steps; ++i) {
    const int64_t before = nn::cpu::multiply_adds_so_far();
    const double seconds = median_seconds(1e-9, [&] { training.step(); });
    fmt::print("step {:.1f} product {:.1f} GFLOP/s in {:.3f} s\n",
               2e-9 * static_cast<double>(nn::cpu::multiply_adds_so_far() - before) / seconds,
               2e-9 * kSide * kSide * kSide / median_seconds(0.2, gemm), seconds);
  }
}

}  // namespace
}  // namespace pointveil

int main(int argc, char** argv) try {
  pointveil::keep_freed_memory();
  if (argc != 3 && argc != 5) throw std::invalid_argument("see the top of bench/native.cpp");
  argc == 3 ? pointveil::time_steps(std::stoll(argv[2]))
            : pointveil::time_op(argv[1], argv[2], argv[3], std::stoll(argv[4]));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
