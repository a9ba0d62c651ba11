#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

// Hashes and random streams are stored in runs or determine their results, so they are implemented
// here: those of the standard library differ between platforms.

namespace pointveil {

inline constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

/// The SplitMix64 finaliser: every input bit affects every output bit.
constexpr uint64_t scramble(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

constexpr uint64_t hash_combine(uint64_t hash, uint64_t value) {
  return scramble((hash + kGoldenRatio) ^ value);
}

/// Returns a 64-bit content hash. It is not cryptographic.
inline uint64_t hash_bytes(std::span<const std::byte> bytes) {
  uint64_t hash = scramble(bytes.size());
  for (size_t at = 0; at < bytes.size(); at += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes[at], std::min(sizeof word, bytes.size() - at));
    hash = hash_combine(hash, word);
  }
  return hash;
}

inline uint64_t hash_text(std::string_view text) {
  return hash_bytes(std::as_bytes(std::span(text)));
}

}  // namespace pointveil
