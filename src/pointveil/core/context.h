#pragma once

#include <cstdint>

#include "pointveil/core/collective.h"
#include "pointveil/core/random.h"

namespace pointveil {

/// The type of a matrix product's inputs. Weights, sums and everything else are always float32.
enum class Precision : uint8_t { kFp32, kBf16 };

/// How the calling thread runs ops and layers. It is ambient, like autograd's mode, so that a
/// model's `forward` holds only the model.
struct Context {
  Precision precision = Precision::kFp32;
  bool reference = false;                      ///< use the ATen references, not the kernels
  Collective* collective = &single_process();  ///< batch norms reduce through it
  Random* dropout = nullptr;                   ///< without a stream, nothing is dropped
};

const Context& context();

/// Sets the thread's context until the end of the scope.
class ContextScope {
 public:
  explicit ContextScope(const Context& scoped);
  ~ContextScope();
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;

 private:
  Context outer_;
};

/// Whether this build has the files under cpu/. Test it with `if constexpr` before calling them.
inline constexpr bool kHasCpuKernels = POINTVEIL_CPU_KERNELS != 0;

inline bool suits_cpu_kernels(const Tensor& input) {
  return !context().reference && input.is_cpu() && input.scalar_type() == at::kFloat;
}

}  // namespace pointveil
