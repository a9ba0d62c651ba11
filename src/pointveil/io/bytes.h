#pragma once

#include <cstring>
#include <string>
#include <string_view>

#include "pointveil/core/error.h"

// Bounds-checked access to little-endian numbers at any byte offset.

namespace pointveil::io {

/// Returns `size` bytes from offset `at` on, and throws if `bytes` is too short.
inline std::string_view part(std::string_view bytes, uint64_t at, uint64_t size) {
  if (at > bytes.size() || size > bytes.size() - at) {
    throw Error("it ends before its header says that it does: is it cut short?");
  }
  return bytes.substr(at, size);
}

/// This is deflate's highest compression ratio. A file that claims a higher one is damaged.
inline constexpr uint64_t kBestDeflateRatio = 1032;

/// The limit on data that is decompressed into memory rather than streamed.
inline constexpr uint64_t kMaxUnpackedBytes = uint64_t{2} << 30;

inline void check_unpacked_size(uint64_t bytes) {
  if (bytes <= kMaxUnpackedBytes) return;
  throw Error("it would unpack to {} MiB, and the limit is 2 GiB: cut it into smaller files",
              bytes >> 20);
}

template <typename T>
T get(std::string_view bytes, uint64_t at) {
  T value;
  std::memcpy(&value, &part(bytes, at, sizeof value).front(), sizeof value);
  return value;
}

template <typename T>
void put(std::string& bytes, size_t at, T value) {
  std::memcpy(&bytes.at(at + sizeof value - 1) + 1 - sizeof value, &value, sizeof value);
}

/// Returns the text of a fixed-size field, up to its first null byte.
inline std::string_view get_text(std::string_view bytes, uint64_t at, size_t size) {
  const std::string_view field = part(bytes, at, size);
  return field.substr(0, field.find('\0'));
}

}  // namespace pointveil::io
