#include "pointveil/io/las/compressor.h"

#include <ATen/Parallel.h>

#include <lazperf/lazperf.hpp>
#include <lazperf/vlr.hpp>

#include "pointveil/io/las/header.h"
#include "pointveil/io/las/laszip_codec.h"

namespace pointveil::io::las {
namespace {

constexpr uint32_t kChunkPoints = 50'000;  // This is LASzip's default too.

lazperf::OutputCb appender_to(std::string& bytes) {
  return [&bytes](const unsigned char* from, size_t size) {
    bytes.append(reinterpret_cast<const char*>(from), size);
  };
}

}  // namespace

Compressor::Compressor(const AtomicFile& file, size_t start, int format, size_t point_size,
                       size_t extra_size)
    : file_(file),
      start_(start),
      end_(start + sizeof(uint64_t)),
      format_(format),
      point_size_(point_size),
      extra_size_(extra_size) {
  file_.write(std::string(sizeof(uint64_t), '\0'));  // Reserved for the chunk table's offset.
}

std::string Compressor::description(int format, size_t point_size, size_t extra_size) {
  if (has_waveforms(format)) return laszip_description(format, point_size);
  const auto data = lazperf::laz_vlr(format, static_cast<int>(extra_size), kChunkPoints).data();
  return {data.begin(), data.end()};
}

void Compressor::add(std::string_view records) {
  pending_ += records;
  const size_t full = pending_.size() / (kChunkPoints * point_size_);
  if (std::cmp_greater_equal(full, at::get_num_threads())) write_chunks(full);
}

std::string Compressor::compress_chunk(std::string_view records) const {
  if (has_waveforms(format_)) return laszip_chunk(records, format_, point_size_);
  std::string chunk;
  const auto encoder = lazperf::build_las_compressor(appender_to(chunk), format_, extra_size_);
  for (size_t at = 0; at < records.size(); at += point_size_) encoder->compress(&records[at]);
  encoder->done();
  return chunk;
}

void Compressor::write_chunks(size_t count) {
  const size_t size = kChunkPoints * point_size_;
  std::vector<std::string> chunks(count);
  at::parallel_for(0, std::ssize(chunks), 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      chunks[i] = compress_chunk(std::string_view(pending_).substr(i * size, size));
  });
  pending_.erase(0, count * size);
  for (const std::string& chunk : chunks) {
    file_.write(chunk);
    chunk_sizes_.push_back(chunk.size());
    end_ += chunk.size();
  }
}

size_t Compressor::finish() {
  const size_t size = kChunkPoints * point_size_;
  write_chunks((pending_.size() + size - 1) / size);

  std::string table(8, '\0');  // a version of 0, and the count
  put<uint32_t>(table, 4, chunk_sizes_.size());
  if (!chunk_sizes_.empty()) lazperf::compress_chunk_table(appender_to(table), chunk_sizes_);
  file_.write(table);
  std::string table_offset(sizeof(uint64_t), '\0');
  put<uint64_t>(table_offset, 0, end_);
  file_.overwrite(start_, table_offset);
  return end_ + table.size();
}

}  // namespace pointveil::io::las
