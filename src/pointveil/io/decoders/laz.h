#pragma once

#include <algorithm>
#include <cstdint>

// The LAZ decoder receives a `LazPoints`, the file's record that says how it is compressed, and a
// list of `LazChunk`. It sends the records of each chunk, `points_at_once` at a time.

namespace pointveil::io::decoders {

struct LazPoints {
  uint64_t format = 0;
  uint64_t size = 0;  ///< of a record
  uint64_t extra_size = 0;

  /// A usual chunk goes into one message, so that decoders do not wait.
  uint64_t points_at_once() const { return std::min<uint64_t>(50'000, (8 << 20) / size); }
};

struct LazChunk {
  uint64_t at = 0, size = 0;  ///< of its bytes in the file
  uint64_t points = 0;
  /// Above 0 if only the file's header tells its number of points. After the records, the decoder
  /// then sends how many more it finds, up to this limit, as uint64.
  uint64_t most_surplus = 0;
};

}  // namespace pointveil::io::decoders
