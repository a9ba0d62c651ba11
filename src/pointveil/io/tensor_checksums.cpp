#include "pointveil/io/tensor_checksums.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "pointveil/core/hash.h"

namespace pointveil {
namespace {

std::string checksum_key(const std::string& name, const Tensor& tensor) {
  return fmt::format("{} {} {}", name, c10::toString(tensor.scalar_type()), tensor.sizes());
}

std::string checksum_of(const Tensor& tensor) {
  const Tensor values = tensor.detach().cpu().contiguous();
  return fmt::format("{:016x}", hash_text(bytes_in(values)));
}

bool has_run_of_zeros(const Tensor& weight) {
  constexpr int64_t kLongRun = 16;
  // A sparse convolution's weight is [offsets, inputs, outputs]. Some input channels may be zero,
  // but never all the channels of an offset.
  const int64_t weights_per_offset = weight.dim() == 3 ? weight.size(1) * weight.size(2) : 0;
  const int64_t run = std::min(weight.numel(), std::max(kLongRun, weights_per_offset));
  return !std::ranges::search_n(bytes_in(weight), run * weight.element_size(), '\0').empty();
}

}  // namespace

Checksums checksums_of(const NamedTensors& tensors) {
  Checksums checksums;
  for (const auto& [name, tensor] : tensors)
    checksums[checksum_key(name, tensor)] = checksum_of(tensor);
  return checksums;
}

std::optional<std::string> find_changed_tensor(const NamedTensors& tensors,
                                               const Checksums& stored) {
  for (const auto& [name, tensor] : tensors) {
    const auto entry = stored.find(checksum_key(name, tensor));
    if (entry != stored.end() && entry->second != checksum_of(tensor)) return name;
  }
  return std::nullopt;
}

std::optional<std::string> find_zeroed_weight(const NamedTensors& tensors) {
  for (const auto& [name, tensor] : tensors) {
    const bool is_weight = name.ends_with(".weight") || name.ends_with(".tables");
    if (is_weight && !name.starts_with("optimiser.") && has_run_of_zeros(tensor)) return name;
  }
  return std::nullopt;
}

std::optional<std::string> find_zeroed_moment(const NamedTensors& state, double beta2) {
  constexpr std::string_view kFirstMomentPrefix = "optimiser.first_moment.";
  constexpr double kMaxBeta1 = 0.95;
  constexpr double kMinFirstMoment = 1e-12;  // The square of a much smaller value underflows.
  if (beta2 < kMaxBeta1) return std::nullopt;
  for (const auto& [name, first] : state) {
    if (!name.starts_with(kFirstMomentPrefix)) continue;
    const auto second =
        state.find("optimiser.second_moment." + name.substr(kFirstMomentPrefix.size()));
    if (second == state.end() || second->second.sizes() != first.sizes()) continue;
    if ((second->second.eq(0) & first.abs().gt(kMinFirstMoment)).any().item<bool>())
      return second->first;
  }
  return std::nullopt;
}

}  // namespace pointveil
