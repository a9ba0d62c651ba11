#include "pointveil/nn/cpu/product.h"

#include <dnnl.hpp>

namespace pointveil::nn::cpu {
namespace {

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
  dnnl::post_ops after;
  if (accumulate) after.append_sum();
  dnnl::primitive_attr attributes;
  attributes.set_post_ops(after);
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
  dnnl::error::wrap_c_api(static_cast<dnnl_status_t>(status), "a matrix product failed");
}

}  // namespace

bool has_native_bf16() {
  constexpr auto kNeeded = static_cast<unsigned>(dnnl::cpu_isa::avx512_core_bf16);
  static const auto available = static_cast<unsigned>(dnnl::get_effective_cpu_isa());
  return (available & kNeeded) == kNeeded;
}

void multiply(const Tensor& a, const Tensor& b, const Tensor& out, bool accumulate) {
  if (a.scalar_type() == at::kFloat) {
    run_sgemm(a, b, out, accumulate);
  } else if (has_native_bf16()) {
    run_matmul(a, b, out, accumulate);
  } else {
    run_matmul(a.to(at::kFloat), b.to(at::kFloat), out, accumulate);  // the same sums, but slowly
  }
}

}  // namespace pointveil::nn::cpu
