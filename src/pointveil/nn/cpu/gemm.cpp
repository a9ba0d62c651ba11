#include "pointveil/nn/cpu/gemm.h"

#include <atomic>
#include <dnnl.hpp>

#include "pointveil/nn/cpu/rows.h"

namespace pointveil::nn::cpu {
namespace {

std::atomic<int64_t> multiply_adds = 0;

/// A matrix as BLAS sees it: stored by rows or by columns, `leading` elements apart.
struct Layout {
  explicit Layout(const Tensor& matrix)
      : by_rows(matrix.stride(1) == 1 && matrix.stride(0) >= matrix.size(1)),
        leading(by_rows ? matrix.stride(0) : std::max(matrix.stride(1), matrix.size(0))) {
    TORCH_INTERNAL_ASSERT(by_rows || matrix.stride(0) == 1 || matrix.size(0) == 1);
  }
  char transposition() const { return by_rows ? 'N' : 'T'; }

  bool by_rows;
  int64_t leading;
};

const dnnl::engine& engine() {
  static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  return cpu;
}

dnnl::memory view(const Tensor& matrix) {
  using Type = dnnl::memory::data_type;
  using Dims = dnnl::memory::dims;
  const Layout layout(matrix);
  const dnnl::memory::desc description(
      matrix.sizes().vec(), matrix.scalar_type() == at::kFloat ? Type::f32 : Type::bf16,
      layout.by_rows ? Dims{layout.leading, 1} : Dims{1, layout.leading});
  return {description, engine(), matrix.data_ptr()};
}

/// oneDNN keeps the primitives that it has compiled, by shape.
void run_matmul(const Tensor& a, const Tensor& b, const Tensor& out, bool accumulate) {
  dnnl::post_ops epilogue;
  if (accumulate) epilogue.append_sum();
  dnnl::primitive_attr attributes;
  attributes.set_post_ops(epilogue);
  const dnnl::memory left = view(a);
  const dnnl::memory right = view(b);
  const dnnl::memory result = view(out);
  const dnnl::matmul matmul(dnnl::matmul::primitive_desc(
      engine(), left.get_desc(), right.get_desc(), result.get_desc(), attributes));
  dnnl::stream stream(engine());
  matmul.execute(stream, {{DNNL_ARG_SRC, left}, {DNNL_ARG_WEIGHTS, right}, {DNNL_ARG_DST, result}});
  stream.wait();
}

/// For fp32, this older entry point is up to twice as fast as the matmul primitive on AVX2.
void run_sgemm(const Tensor& a, const Tensor& b, const Tensor& out, bool accumulate) {
  const Layout left(a);
  const Layout right(b);
  const dnnl::status status =
      dnnl::sgemm(left.transposition(), right.transposition(), a.size(0), b.size(1), a.size(1), 1,
                  a.data_ptr<float>(), left.leading, b.data_ptr<float>(), right.leading,
                  accumulate ? 1 : 0, out.data_ptr<float>(), out.size(1));
  dnnl::error::wrap_c_api(static_cast<dnnl_status_t>(status), "a matrix multiplication failed");
}

bool has_isa(dnnl::cpu_isa isa) {
  static const auto available = static_cast<unsigned>(dnnl::get_effective_cpu_isa());
  return (available & static_cast<unsigned>(isa)) == static_cast<unsigned>(isa);
}

Matrix matrix_of(const Tensor& values) {
  const Layout layout(values);
  return {floats(values), values.size(0), values.size(1), layout.by_rows ? layout.leading : 1,
          layout.by_rows ? 1 : layout.leading};
}

/// Multiplies with oneDNN, and runs the epilogue in separate passes.
void onednn_gemm(const Tensor& a, const Tensor& b, const Tensor& out, Precision precision,
                 const Epilogue& epilogue) {
  const Matrix result = matrix_of(out);
  const bool has_bias = epilogue.bias != nullptr;
  parallel_rows(has_bias ? result.rows : 0, result.columns, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row)
      std::copy_n(epilogue.bias + row / epilogue.rows_per_bias * result.columns, result.columns,
                  result.row(row));
  });
  if (precision == Precision::kFp32) {
    run_sgemm(a, b, out, has_bias);
  } else if (has_native_bf16()) {
    run_matmul(a.to(at::kBFloat16), b.to(at::kBFloat16), out, has_bias);
  } else {  // emulates bf16: the same values, but slowly
    run_matmul(a.to(at::kBFloat16).type_as(a), b.to(at::kBFloat16).type_as(b), out, has_bias);
  }
  parallel_rows(epilogue.finish ? result.rows : 0, result.columns, [&](int64_t begin, int64_t end) {
    epilogue.finish(result.part(begin, end - begin, 0, result.columns), begin, 0);
  });
}

/// Runs the bf16 kernel in parallel. Threads split the longer side of the output, or the inner
/// dimension (split-K) where that is far longer, as it is for a weight's gradient.
void parallel_bf16_gemm(Matrix a, Matrix b, const Tensor& out, const Epilogue& epilogue) {
  constexpr int64_t kMinMultiplyAddsPerThread = 1 << 18;
  const Matrix result = matrix_of(out);
  const int64_t depth = a.columns;
  const int64_t threads = at::in_parallel_region()
                              ? 1
                              : std::clamp<int64_t>(out.numel() * depth / kMinMultiplyAddsPerThread,
                                                    1, at::get_num_threads());
  const OutputRange whole{0, result.rows, 0, result.columns};
  const auto split_over_threads = [&](int64_t length, int64_t multiple, const auto& work) {
    const int64_t step = (length + threads * multiple - 1) / (threads * multiple) * multiple;
    at::parallel_for(0, (length + step - 1) / step, 1, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) work(i, i * step, std::min(length, (i + 1) * step));
    });
    return (length + step - 1) / step;
  };

  if (threads > 1 && depth > 2 * std::max(result.rows, result.columns) &&
      epilogue.bias == nullptr && !epilogue.finish) {
    const Tensor partial_sums = at::empty({threads - 1, result.rows, result.columns}, at::kFloat);
    const int64_t parts = split_over_threads(depth, 2, [&](int64_t i, int64_t first, int64_t end) {
      Matrix target = result;
      if (i > 0) target.data = floats(partial_sums) + (i - 1) * out.numel();
      bf16_gemm(a.part(0, a.rows, first, end - first), b.part(first, end - first, 0, b.columns),
                target, whole, {});
    });
    for (int64_t i = 1; i < parts; ++i) out.add_(partial_sums[i - 1]);
  } else if (result.rows > result.columns) {
    split_over_threads(result.rows, 6, [&](int64_t, int64_t first, int64_t end) {
      bf16_gemm(a, b, result, {first, end, 0, result.columns}, epilogue);
    });
  } else {
    split_over_threads(result.columns, 16, [&](int64_t, int64_t first, int64_t end) {
      bf16_gemm(a, b, result, {0, result.rows, first, end}, epilogue);
    });
  }
}

}  // namespace

bool has_native_bf16() { return has_isa(dnnl::cpu_isa::avx512_core_bf16); }

int64_t multiply_adds_so_far() { return multiply_adds; }

Tensor gemm(const Tensor& a, const Tensor& b, Precision precision, const Epilogue& epilogue) {
  constexpr int64_t kMinSideForAmx = 256;  // with AMX, large GEMMs repay oneDNN's JIT compilation
  Tensor out = at::empty({a.size(0), b.size(1)}, at::kFloat);
  multiply_adds += out.numel() * a.size(1);
  const bool suits_amx = has_isa(dnnl::cpu_isa::avx512_core_amx) &&
                         std::min({a.size(0), a.size(1), b.size(1)}) >= kMinSideForAmx;
  if (precision == Precision::kBf16 && has_native_bf16() && !suits_amx) {
    parallel_bf16_gemm(matrix_of(a), matrix_of(b), out, epilogue);
  } else {
    onednn_gemm(a, b, out, precision, epilogue);
  }
  return out;
}

}  // namespace pointveil::nn::cpu
