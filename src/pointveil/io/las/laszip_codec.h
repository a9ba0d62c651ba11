#pragma once

#include <memory>
#include <string>
#include <string_view>

// Reads and writes LAZ chunks with LASzip, for the variants that the faster laz-perf lacks, such as
// waveforms. The LAZ decoder program uses this file too, so it must not include LibTorch.

namespace pointveil::io::las {

/// Decompresses one chunk, one point record at a time.
class ChunkReader {
 public:
  virtual ~ChunkReader() = default;

  /// Fills `record`. Returns false if the chunk ends before the record does.
  virtual bool read(char* record) = 0;
  virtual bool has_bytes_left() = 0;
};

/// `description` is the payload of the file's LASzip VLR.
std::unique_ptr<ChunkReader> laszip_reader(std::string_view chunk, std::string_view description,
                                           int format, size_t point_size);

/// Compresses up to 50,000 point records into one chunk.
std::string laszip_chunk(std::string_view records, int format, size_t point_size);

/// Returns the payload of the LASzip VLR for such chunks.
std::string laszip_description(int format, size_t point_size);

}  // namespace pointveil::io::las
