#pragma once

#include <cstdint>

#include "pointveil/core/collective.h"
#include "pointveil/core/random.h"

namespace pointveil {

/// The type of the inputs of matrix multiplications. `kBf16` is mixed precision: weights,
/// accumulators and everything else stay float32.
enum class Precision : uint8_t { kFp32, kBf16 };

/// A process's position among the ranks on its machine.
struct LocalRank {
  int64_t number = 0;
  int64_t cores = 0;  ///< how many cores it may use; 0 for all
};

/// How the calling thread runs ops and layers. It is thread-local, like autograd's grad mode, so
/// that it need not be passed through every `forward`.
struct Context {
  Precision precision = Precision::kFp32;
  at::Device device = at::kCPU;  ///< where models and batches are put
  bool reference = false;        ///< use the ATen references, not the kernels
  bool gpu_kernels = false;      ///< use the kernels under gpu/, which a CPU runs serially

  Collective* collective = &single_process();  ///< batch norm synchronises through it
  LocalRank local_rank;

  Random* dropout = nullptr;  ///< the random stream of dropout; null turns dropout off
  bool recompute = false;     ///< gradient checkpointing; see `nn::recomputable`
  bool replaying = false;     ///< a checkpointed layer is running again, and must change no state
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

/// Only tensors on the context's device qualify. Samples are prepared on the CPU even when the
/// model is on a GPU, and the CPU kernels serve those.
inline bool suits_gpu_kernels(const Tensor& input) {
  const bool can_launch = POINTVEIL_CUDA != 0 || !input.is_cuda();
  return !context().reference && context().gpu_kernels && can_launch &&
         input.device() == context().device && input.scalar_type() == at::kFloat;
}

}  // namespace pointveil
