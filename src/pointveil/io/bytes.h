#pragma once

#include <cstring>
#include <string>
#include <string_view>

#include "pointveil/core/error.h"

// Little-endian numbers at any place in a string of bytes.

namespace pointveil::io {

inline std::string_view part(std::string_view bytes, uint64_t at, uint64_t size) {
  if (at > bytes.size() || size > bytes.size() - at) {
    throw Error("it ends before its header says that it does: is it cut short?");
  }
  return bytes.substr(at, size);
}

/// No data shrinks by more under deflate, so a file that claims more is damaged.
inline constexpr uint64_t kBestDeflateRatio = 1032;

/// Compressed data that is not read as a stream is held in memory, and so has a limit.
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

/// Text in a field of fixed size, up to its first zero.
inline std::string_view get_text(std::string_view bytes, uint64_t at, size_t size) {
  const std::string_view field = part(bytes, at, size);
  return field.substr(0, field.find('\0'));
}

}  // namespace pointveil::io
