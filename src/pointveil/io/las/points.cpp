#include "pointveil/io/las/points.h"

#include <ATen/Parallel.h>

#include <lazperf/lazperf.hpp>
#include <lazperf/vlr.hpp>

#include <deque>

#include "pointveil/io/bytes.h"
#include "pointveil/io/child_process.h"

namespace pointveil::io::las {
namespace {

constexpr uint32_t kChunkPoints = 50'000;
constexpr uint32_t kVariableChunks = ~0U;
constexpr uint64_t kBlockPoints = 10'000;

struct Chunk {
  std::string_view bytes;
  uint64_t points;
};

/// Feeds laz-perf, which would otherwise read past the end of a damaged file.
lazperf::InputCb reader_of(std::string_view& bytes) {
  return [&bytes](unsigned char* out, size_t size) {
    if (size > bytes.size()) throw Error("its compressed points are damaged or cut short");
    std::copy_n(bytes.begin(), size, out);
    bytes.remove_prefix(size);
  };
}

lazperf::OutputCb appender_to(std::string& bytes) {
  return [&bytes](const unsigned char* from, size_t size) {
    bytes.append(reinterpret_cast<const char*>(from), size);
  };
}

/// The points in each chunk, or `kVariableChunks`.
uint32_t checked_chunk_size(const Layout& las) {
  const Record* laszip = las.find(std::mem_fn(&Record::is_laszip));
  if (laszip == nullptr) throw Error("it is compressed, but lacks the record that says how");
  const bool is_chunked = get<uint16_t>(laszip->data, 0) == (las.is_legacy() ? 2 : 3);
  const bool is_current = get<uint16_t>(laszip->data, 38) == (las.is_legacy() ? 2 : 3);
  if (!is_chunked || !is_current || !is_compressible(las.format)) {
    throw Error("its kind of LAZ (old, or with waveforms) is not supported: unpack it with laszip");
  }
  return get<uint32_t>(laszip->data, 12);
}

std::vector<Chunk> chunks_of(const Layout& las) {
  const uint32_t chunk_size = checked_chunk_size(las);
  auto table_at = get<uint64_t>(las.bytes, las.points_at);
  if (table_at == ~uint64_t{0}) table_at = get<uint64_t>(las.bytes, las.bytes.size() - 8);
  const auto count = get<uint32_t>(part(las.bytes, table_at, 8), 4);
  if (count > las.bytes.size() / 4) throw Error("its table of chunks is damaged");

  std::string_view table = las.bytes.substr(table_at + 8);
  std::vector<Chunk> chunks;
  uint64_t at = las.points_at + 8;
  uint64_t left = las.points;
  for (const lazperf::chunk& entry :
       lazperf::decompress_chunk_table(reader_of(table), count, chunk_size == kVariableChunks)) {
    const uint64_t points =
        std::min<uint64_t>(left, chunk_size == kVariableChunks ? entry.count : chunk_size);
    chunks.push_back({part(las.bytes, at, entry.offset), points});
    at += entry.offset;
    left -= points;
  }
  if (left > 0) throw Error("its chunks hold fewer than its {} points: is it damaged?", las.points);
  return chunks;
}

/// As many points as go into one message: a usual chunk whole, so that decoders do not wait.
uint64_t points_at_once(const Layout& las) {
  constexpr uint64_t kMessageBytes = 8 << 20;
  return std::min<uint64_t>(kChunkPoints, kMessageBytes / las.point_size);
}

void unpack(const Layout& las, Chunk chunk, const ChildProcess::Send& send) {
  const auto decoder = lazperf::build_las_decompressor(reader_of(chunk.bytes), las.format,
                                                       las.point_size - las.standard_size());
  std::string records;
  for (uint64_t done = 0; done < chunk.points; done += points_at_once(las)) {
    records.resize(std::min(points_at_once(las), chunk.points - done) * las.point_size);
    for (size_t at = 0; at < records.size(); at += las.point_size)
      decoder->decompress(&records[at]);
    send(records);
  }
}

}  // namespace

void for_each_block(const Layout& las, const std::function<void(std::string_view)>& visit) {
  if (las.points == 0) return;
  if (!las.compressed) {
    const std::string_view all = las.bytes.substr(las.points_at, las.points * las.point_size);
    const size_t size = kBlockPoints * las.point_size;
    for (size_t at = 0; at < all.size(); at += size) visit(all.substr(at, size));
    return;
  }
  const std::vector<Chunk> chunks = chunks_of(las);
  constexpr int kMostDecoders = 8;
  const size_t count = std::min<size_t>(
      chunks.size(), at::in_parallel_region() ? 1 : std::min(kMostDecoders, at::get_num_threads()));
  std::deque<ChildProcess> decoders;  // which take the chunks in turns
  for (size_t first = 0; first < count; ++first) {
    decoders.emplace_back(las.bytes.size(), [&](const ChildProcess::Send& send) {
      for (size_t i = first; i < chunks.size(); i += count) unpack(las, chunks[i], send);
    });
  }
  for (size_t i = 0; i < chunks.size(); ++i) {
    for (uint64_t done = 0; done < chunks[i].points; done += points_at_once(las))
      visit(decoders[i % count].receive());
  }
}

Compressor::Compressor(const AtomicFile& file, size_t start, int format, size_t point_size,
                       size_t extra_size)
    : file_(file),
      start_(start),
      end_(start + sizeof(uint64_t)),
      format_(format),
      point_size_(point_size),
      extra_size_(extra_size) {
  file_.write(std::string(sizeof(uint64_t), '\0'));  // room for the place of the chunk table
}

std::string Compressor::description(int format, size_t extra_size) {
  const auto data = lazperf::laz_vlr(format, static_cast<int>(extra_size), kChunkPoints).data();
  return {data.begin(), data.end()};
}

void Compressor::add(std::string_view records) {
  waiting_ += records;
  const size_t full = waiting_.size() / (kChunkPoints * point_size_);
  if (std::cmp_greater_equal(full, at::get_num_threads())) write_chunks(full);
}

void Compressor::write_chunks(size_t count) {
  const size_t size = kChunkPoints * point_size_;
  std::vector<std::string> packed(count);
  at::parallel_for(0, std::ssize(packed), 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const auto encoder =
          lazperf::build_las_compressor(appender_to(packed[i]), format_, extra_size_);
      for (size_t at = i * size; at < std::min((i + 1) * size, waiting_.size());
           at += point_size_) {
        encoder->compress(&waiting_[at]);
      }
      encoder->done();
    }
  });
  waiting_.erase(0, count * size);
  for (const std::string& chunk : packed) {
    file_.write(chunk);
    chunk_sizes_.push_back(chunk.size());
    end_ += chunk.size();
  }
}

size_t Compressor::finish() {
  const size_t size = kChunkPoints * point_size_;
  write_chunks((waiting_.size() + size - 1) / size);

  std::string table(8, '\0');  // a version of 0, and the count
  put<uint32_t>(table, 4, chunk_sizes_.size());
  if (!chunk_sizes_.empty()) lazperf::compress_chunk_table(appender_to(table), chunk_sizes_);
  file_.write(table);
  std::string place(sizeof(uint64_t), '\0');
  put<uint64_t>(place, 0, end_);
  file_.overwrite(start_, place);
  return end_ + table.size();
}

}  // namespace pointveil::io::las
