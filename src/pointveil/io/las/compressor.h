#pragma once

#include <string>
#include <vector>

#include "pointveil/core/files.h"

namespace pointveil::io::las {

/// Appends records to a file as LAZ. Chunks are packed on all threads.
class Compressor {
 public:
  /// The file's next bytes, at `start`, are those of the points.
  Compressor(const AtomicFile& file, size_t start, int format, size_t point_size,
             size_t extra_size);

  /// The content of the record that tells readers how to unpack them.
  static std::string description(int format, size_t point_size, size_t extra_size);

  void add(std::string_view records);

  /// Writes what is left and the chunk table, and returns where they end.
  size_t finish();

 private:
  std::string packed(std::string_view records) const;
  void write_chunks(size_t count);

  const AtomicFile& file_;
  size_t start_;
  size_t end_;
  int format_;
  size_t point_size_, extra_size_;
  std::string waiting_;
  std::vector<uint32_t> chunk_sizes_;
};

}  // namespace pointveil::io::las
