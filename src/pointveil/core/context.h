#pragma once

#include <cstdint>

#include "pointveil/core/collective.h"
#include "pointveil/core/random.h"

namespace pointveil {

/// The type of a matrix product's inputs. Weights, sums and everything else are always float32.
enum class Precision : uint8_t { kFp32, kBf16 };

/// A process's place among the ranks on its machine.
struct LocalRank {
  int64_t number = 0;
  int64_t cores = 0;  ///< its share; 0 for all
};

/// How the calling thread runs ops and layers. It is ambient, like autograd's mode, so that a
/// model's `forward` holds only the model.
struct Context {
  Precision precision = Precision::kFp32;
  at::Device device = at::kCPU;  ///< where models and batches are put
  bool reference = false;        ///< use the ATen references, not the kernels
  bool gpu_kernels = false;      ///< use those under gpu/; on the CPU, their threads run in turn

  Collective* collective = &single_process();  ///< batch norms reduce through it
  LocalRank local_rank;

  Random* dropout = nullptr;  ///< without a stream, nothing is dropped
  bool recompute = false;     ///< see `nn::recomputable`
  bool replaying = false;     ///< the layers run for a second time, and must change no state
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

inline Tensor on_device(const Tensor& values) { return values.to(context().device); }

/// Whether this build has the files under cpu/. Test it with `if constexpr` before calling them.
inline constexpr bool kHasCpuKernels = POINTVEIL_CPU_KERNELS != 0;

inline bool suits_cpu_kernels(const Tensor& input) {
  return !context().reference && input.is_cpu() && input.scalar_type() == at::kFloat;
}

/// Samples are prepared on the CPU in a GPU's context too, and there the CPU's kernels serve them.
inline bool suits_gpu_kernels(const Tensor& input) {
  const bool can_launch = POINTVEIL_CUDA != 0 || !input.is_cuda();
  return !context().reference && context().gpu_kernels && can_launch &&
         input.device() == context().device && input.scalar_type() == at::kFloat;
}

}  // namespace pointveil
