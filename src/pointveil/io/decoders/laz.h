#pragma once

#include <algorithm>
#include <cstdint>

// The LAZ decoder receives three messages: a `LazPoints`, the payload of the file's LASzip VLR, and
// a list of `LazChunk`. It sends back each chunk's point records, `points_per_message` at a time.

namespace pointveil::io::decoders {

struct LazPoints {
  uint64_t format = 0;
  uint64_t size = 0;  ///< The size of a point record, in bytes.
  uint64_t extra_size = 0;

  /// A typical chunk fits into one message, so that parallel decoders do not wait for the job.
  uint64_t points_per_message() const { return std::min<uint64_t>(50'000, (8 << 20) / size); }
};

struct LazChunk {
  uint64_t at = 0, size = 0;  ///< The chunk's offset and size in the file, in bytes.
  uint64_t points = 0;
  /// It is above 0 if the chunk's number of points is known only from the file's header. After the
  /// records, the decoder then sends how many more points it finds, up to this limit, as a uint64.
  uint64_t max_surplus = 0;
};

}  // namespace pointveil::io::decoders
