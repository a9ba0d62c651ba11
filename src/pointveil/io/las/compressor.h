#pragma once

#include <string>
#include <vector>

#include "pointveil/core/files.h"

namespace pointveil::io::las {

/// Appends point records to a file as LAZ. Chunks are compressed in parallel.
class Compressor {
 public:
  /// The point data begins at offset `start`, which must be the current end of `file`.
  Compressor(const AtomicFile& file, size_t start, int format, size_t point_size,
             size_t extra_size);

  /// Returns the payload of the LASzip VLR, which tells readers how the points are compressed.
  static std::string description(int format, size_t point_size, size_t extra_size);

  void add(std::string_view records);

  /// Writes the remaining points and the chunk table, and returns the file offset of their end.
  size_t finish();

 private:
  std::string compress_chunk(std::string_view records) const;
  void write_chunks(size_t count);

  const AtomicFile& file_;
  size_t start_;
  size_t end_;
  int format_;
  size_t point_size_, extra_size_;
  std::string pending_;
  std::vector<uint32_t> chunk_sizes_;
};

}  // namespace pointveil::io::las
