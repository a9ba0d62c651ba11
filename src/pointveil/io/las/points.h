#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pointveil/core/files.h"
#include "pointveil/io/las/layout.h"

// Point records as raw bytes, in and out of LAZ. Chunks are packed on all threads. They are
// unpacked in as many child processes, because laz-perf crashes on some damaged files.

namespace pointveil::io::las {

/// Whether LAZ can hold this point format: laz-perf has none with waveforms.
inline bool is_compressible(int format) { return format <= 3 || (format >= 6 && format <= 8); }

/// Visits all the records in order, some thousands at a time.
void for_each_block(const Layout& las, const std::function<void(std::string_view)>& visit);

/// Appends records to a file as LAZ.
class Compressor {
 public:
  /// The file's next bytes, at `start`, are those of the points.
  Compressor(const AtomicFile& file, size_t start, int format, size_t point_size,
             size_t extra_size);

  /// The content of the record that tells readers how to unpack them.
  static std::string description(int format, size_t extra_size);

  void add(std::string_view records);

  /// Writes what is left and the chunk table, and returns where they end.
  size_t finish();

 private:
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
