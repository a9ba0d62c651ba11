// Decodes LAZ chunks with laz-perf, or with LASzip for the variants that laz-perf cannot read.

#include "pointveil/io/decoders/laz.h"

#include <lazperf/lazperf.hpp>

#include "pointveil/core/files.h"
#include "pointveil/io/decoders/decoder.h"
#include "pointveil/io/las/header.h"
#include "pointveil/io/las/laszip_codec.h"
#include "pointveil/io/las/lazperf_input.h"

namespace pointveil::io::decoders {
namespace {

class LazperfReader final : public las::ChunkReader {
 public:
  LazperfReader(std::string_view chunk, const LazPoints& points)
      : rest_(chunk),
        decompressor_(lazperf::build_las_decompressor(
            las::lazperf_input(rest_), static_cast<int>(points.format), points.extra_size)) {}

  bool read(char* record) override try {
    decompressor_->decompress(record);
    return true;
  } catch (const Error&) {
    return false;
  }

  bool has_bytes_left() override { return !rest_.empty(); }

 private:
  std::string_view rest_;
  lazperf::las_decompressor::ptr decompressor_;
};

std::unique_ptr<las::ChunkReader> reader_of(std::string_view chunk, std::string_view description,
                                            const LazPoints& points) {
  const auto format = static_cast<int>(points.format);
  const bool lazperf_can_read =
      !las::has_waveforms(format) &&
      get<uint16_t>(description, las::kLazFirstItemVersion) == (format < 6 ? 2 : 3);
  if (lazperf_can_read) return std::make_unique<LazperfReader>(chunk, points);
  return las::laszip_reader(chunk, description, format, points.size);
}

void send_records(las::ChunkReader& reader, const LazChunk& chunk, const LazPoints& points) {
  std::string records;
  for (uint64_t done = 0; done < chunk.points; done += points.points_per_message()) {
    records.resize(std::min(points.points_per_message(), chunk.points - done) * points.size);
    for (size_t at = 0; at < records.size(); at += points.size) {
      if (reader.read(&records[at])) continue;
      throw Error(
          "its compressed points are damaged or cut short, or are fewer than its header counts");
    }
    send(records);
  }
}

/// Counts the points in a chunk beyond those that the header states. The arithmetic decoder
/// consumes a chunk's last byte exactly when it yields the last point.
uint64_t count_surplus(las::ChunkReader& reader, const LazChunk& chunk, const LazPoints& points) {
  std::string record(points.size, '\0');
  uint64_t count = 0;
  while (count < chunk.max_surplus && reader.has_bytes_left() && reader.read(record.data()))
    ++count;
  return count;
}

}  // namespace

void decode(std::string_view input) {
  const auto points = get<LazPoints>(receive(), 0);
  const std::string description = receive();
  for (const LazChunk& chunk : values_in<LazChunk>(receive())) {
    const auto reader = reader_of(part(input, chunk.at, chunk.size), description, points);
    send_records(*reader, chunk, points);
    if (chunk.max_surplus > 0) send(bytes_of(std::vector{count_surplus(*reader, chunk, points)}));
  }
}

}  // namespace pointveil::io::decoders
