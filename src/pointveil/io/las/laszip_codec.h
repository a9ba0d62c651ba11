#pragma once

#include <memory>
#include <string>
#include <string_view>

// Chunks of LAZ through LASzip, for the kinds that the faster laz-perf lacks, such as waveforms.
// The decoder program uses this too, so it must not include LibTorch.

namespace pointveil::io::las {

/// Unpacks one chunk, a record at a time.
class ChunkReader {
 public:
  virtual ~ChunkReader() = default;

  /// Fills `record`. False if the chunk's bytes end before it does.
  virtual bool read(char* record) = 0;
  virtual bool has_bytes_left() = 0;
};

/// `description` is the content of the file's record that says how it is compressed.
std::unique_ptr<ChunkReader> laszip_reader(std::string_view chunk, std::string_view description,
                                           int format, size_t point_size);

/// At most 50,000 `records`, as one chunk.
std::string laszip_chunk(std::string_view records, int format, size_t point_size);

/// The description of such chunks.
std::string laszip_description(int format, size_t point_size);

}  // namespace pointveil::io::las
