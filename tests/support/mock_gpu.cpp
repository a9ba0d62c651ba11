// A stand-in for a GPU, for LD_PRELOAD: a LibTorch device with memory of its own, which computes on
// the CPU. Like CUDA, it refuses an op whose tensors are on both devices, and its backward passes
// run on another thread. So it finds what is on the wrong device. It says nothing of CUDA's own
// kernels.
//
// MOCK_GPU_BYTES limits its memory. With MOCK_GPU_REPORT, it tells its peak at the end.

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/EmptyTensor.h>
#include <ATen/NativeFunctions.h>
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <ATen/native/CPUFallback.h>
#include <ATen/native/Resize.h>
#include <malloc.h>
#include <torch/library.h>

namespace {

using at::Tensor;

constexpr auto kType = c10::DeviceType::PrivateUse1;
const c10::DispatchKeySet kKeys(c10::DispatchKey::PrivateUse1);

std::atomic<size_t> used = 0;
std::atomic<size_t> peak = 0;

struct Memory final : c10::Allocator {
  static void release(void* block) {
    used -= ::malloc_usable_size(block);
    std::free(block);
  }
  c10::DataPtr allocate(size_t bytes) override {
    const char* limit = std::getenv("MOCK_GPU_BYTES");
    TORCH_CHECK_WITH(OutOfMemoryError, limit == nullptr || used + bytes <= std::stoull(limit),
                     "the mock is full");
    void* const block = std::malloc(bytes);
    peak = std::max<size_t>(peak, used += ::malloc_usable_size(block));
    return {block, block, release, {kType, 0}};
  }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }
} memory;

struct Guard final : c10::impl::NoOpDeviceGuardImpl<kType> {
  c10::Device exchangeDevice(c10::Device /*device*/) const override { return getDevice(); }
  c10::Device getDevice() const override { return {kType, 0}; }
  c10::Stream getStream(c10::Device /*device*/) const noexcept override {
    return c10::Stream(c10::Stream::DEFAULT, {kType, 0});
  }
  c10::Stream exchangeStream(c10::Stream stream) const noexcept override { return stream; }
  void record(void** /*event*/, const c10::Stream& /*stream*/, c10::DeviceIndex /*index*/,
              c10::EventFlag /*flag*/) const override {}
  void block(void* /*event*/, const c10::Stream& /*stream*/) const override {}
};

struct Hooks final : at::PrivateUse1HooksInterface {
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return true; }
  bool hasPrimaryContext(c10::DeviceIndex /*index*/) const override { return true; }
  at::Generator getNewGenerator(c10::DeviceIndex /*index*/) const override {
    return at::detail::createCPUGenerator();
  }
};

struct Installation {
  Installation() {
    c10::SetAllocator(kType, &memory);
    c10::register_privateuse1_backend("mock");
    at::RegisterPrivateUse1HooksInterface(new Hooks);
  }
  ~Installation() {
    if (std::getenv("MOCK_GPU_REPORT") != nullptr)
      fmt::print(stderr, "mock GPU: {} bytes at most\n", peak.load());
  }
} installation;

Tensor seen_from_cpu(const Tensor& values) {
  return values.is_cpu()
             ? values
             : at::from_blob(values.data_ptr(), values.sizes(), values.strides(), values.dtype());
}

Tensor copy_from(const Tensor& from, const Tensor& to, bool /*non_blocking*/) {
  if (to.numel() > 0) seen_from_cpu(to).copy_(seen_from_cpu(from));
  return to;
}

const Tensor& resize_on_mock(const Tensor& values, at::IntArrayRef sizes,
                             std::optional<at::MemoryFormat> format) {
  return at::native::resize_(values, sizes, format);
}

/// CUDA takes from the CPU only single numbers, and the lists of `index`.
void run_on_cpu(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  for (const c10::IValue& argument : torch::jit::last(*stack, op.schema().arguments().size())) {
    bool strays = argument.isTensor() && argument.toTensor().defined() &&
                  argument.toTensor().is_cpu() && argument.toTensor().dim() > 0;
    if (argument.isTensorList())
      strays = std::ranges::any_of(argument.toTensorVector(), &Tensor::is_cpu);
    TORCH_CHECK(!strays, op.schema().name(), " has tensors on two devices");
  }
  at::native::cpu_fallback(op, stack, /*error_on_views=*/true);
}

}  // namespace

C10_REGISTER_GUARD_IMPL(PrivateUse1, Guard);

TORCH_LIBRARY_IMPL(aten, PrivateUse1, m) {
  using std::optional;
  m.impl("empty.memory_format",
         [](at::IntArrayRef sizes, optional<at::ScalarType> type, optional<at::Layout>,
            optional<at::Device>, optional<bool>, optional<at::MemoryFormat> format) {
           return Tensor(at::detail::empty_generic(sizes, &memory, kKeys,
                                                   c10::dtype_or_default(type), format));
         });
  m.impl("empty_strided",
         [](at::IntArrayRef sizes, at::IntArrayRef strides, optional<at::ScalarType> type,
            optional<at::Layout>, optional<at::Device>, optional<bool>) {
           return Tensor(at::detail::empty_strided_generic(sizes, strides, &memory, kKeys,
                                                           c10::dtype_or_default(type)));
         });
  m.impl("resize_", resize_on_mock);
  m.impl("_copy_from", copy_from);
  m.impl("_copy_from_and_resize", [](const Tensor& from, const Tensor& to) {
    return copy_from(from, to.sizes() == from.sizes() ? to : resize_on_mock(to, from.sizes(), {}),
                     false);
  });
  m.impl("view", [](const Tensor& values, at::IntArrayRef sizes) {
    return at::native::view(values, sizes);
  });
  m.impl("as_strided", at::native::as_strided_tensorimpl);
  m.impl("_reshape_alias", at::native::_reshape_alias);
  m.impl("_has_compatible_shallow_copy_type", [](const Tensor&, const Tensor&) { return true; });
  m.impl("unfold", at::native::unfold);
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, m) {
  m.fallback(torch::CppFunction::makeFromBoxedFunction<&run_on_cpu>());
}
