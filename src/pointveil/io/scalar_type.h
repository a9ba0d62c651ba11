#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "pointveil/core/tensor.h"

namespace pointveil::io {

/// The type and byte order in which a file stores a number.
struct ScalarType {
  at::ScalarType type = at::kFloat;
  bool big_endian = false;

  size_t size() const { return c10::elementSize(type); }

  /// Reads the number at `bytes`, which need not be aligned.
  double read(const char* bytes) const {
    switch (type) {
      case at::kChar:
        return as<int8_t>(bytes);
      case at::kByte:
        return as<uint8_t>(bytes);
      case at::kShort:
        return as<int16_t>(bytes);
      case at::kUInt16:
        return as<uint16_t>(bytes);
      case at::kInt:
        return as<int32_t>(bytes);
      case at::kUInt32:
        return as<uint32_t>(bytes);
      case at::kLong:
        return as<int64_t>(bytes);
      case at::kUInt64:
        return as<uint64_t>(bytes);
      case at::kHalf:
        return as<at::Half>(bytes);
      case at::kFloat:
        return as<float>(bytes);
      default:
        return as<double>(bytes);
    }
  }

  /// Encodes `value`. One that the type cannot represent reads back as a different value.
  std::string bytes_of(double value) const {
    const auto integer = std::abs(value) < 0x1p63 ? static_cast<int64_t>(value) : 0;
    const auto single = static_cast<float>(value);
    const void* source = &integer;  // It is little-endian, so its low bytes come first.
    if (type == at::kFloat) source = &single;
    if (type == at::kDouble) source = &value;
    std::string bytes(static_cast<const char*>(source), size());
    if (big_endian) std::ranges::reverse(bytes);
    return bytes;
  }

 private:
  template <typename T>
  double as(const char* bytes) const {
    std::array<char, sizeof(T)> raw{};
    std::memcpy(raw.data(), bytes, sizeof(T));
    if (big_endian) std::ranges::reverse(raw);
    return static_cast<double>(std::bit_cast<T>(raw));
  }
};

}  // namespace pointveil::io
