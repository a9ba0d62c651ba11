#include "pointveil/io/las/points.h"

#include <ATen/Parallel.h>

#include <lazperf/vlr.hpp>

#include <deque>

#include "pointveil/core/files.h"
#include "pointveil/io/child_process.h"
#include "pointveil/io/decoders/laz.h"
#include "pointveil/io/las/lazperf_input.h"

namespace pointveil::io::las {
namespace {

using decoders::LazChunk;

constexpr uint64_t kBlockPoints = 10'000;
constexpr size_t kChunkTableHeader = 8;

/// The payload of the LASzip VLR, which describes the compression.
std::string_view checked_laszip_vlr(const Layout& las) {
  const Record* laszip = las.find(std::mem_fn(&Record::is_laszip));
  if (laszip == nullptr) throw Error("it is compressed, but lacks the record that says how");
  if (get<uint16_t>(laszip->data, kLazCompressor) != (las.is_legacy() ? 2 : 3))
    throw Error("its kind of LAZ, from before LASzip 2, is not supported: unpack it with laszip");
  return laszip->data;
}

/// The non-empty chunks. Their point counts are filled in only for `variable_size` chunks.
std::vector<LazChunk> read_chunk_table(const Layout& las, bool variable_size) {
  auto table_at = get<uint64_t>(las.bytes, las.points_at);
  if (table_at == ~uint64_t{0}) table_at = get<uint64_t>(las.bytes, las.bytes.size() - 8);
  const auto count = get<uint32_t>(part(las.bytes, table_at, kChunkTableHeader), 4);
  if (count > las.bytes.size() / 4) throw Error("its table of chunks is damaged");
  if (count == 0) return {};

  std::string_view table = las.bytes.substr(table_at + kChunkTableHeader);
  std::vector<LazChunk> chunks;
  uint64_t at = las.points_at + sizeof table_at;
  for (const auto& entry :
       lazperf::decompress_chunk_table(lazperf_input(table), count, variable_size)) {
    const uint64_t size = part(las.bytes, at, entry.offset).size();
    // A chunk begins with a whole record.
    if (size >= las.point_size && (!variable_size || entry.count > 0))
      chunks.push_back({at, size, variable_size ? entry.count : 0});
    at += size;
  }
  return chunks;
}

uint64_t points_in(std::span<const LazChunk> chunks) {
  uint64_t total = 0;
  for (const LazChunk& chunk : chunks) total += chunk.points;
  return total;
}

/// Fixed-size chunks are all full except the last. In point formats 6 to 10, the last states its
/// count. In the others it gets the rest of the header's count, and its decoder checks for more.
std::vector<LazChunk> chunks_of(const Layout& las, std::string_view laszip_vlr) {
  const auto chunk_size = get<uint32_t>(laszip_vlr, kLazChunkSize);
  const bool variable_size = chunk_size == 0 || chunk_size == ~0U;
  std::vector<LazChunk> chunks = read_chunk_table(las, variable_size);
  if (variable_size || chunks.empty()) return chunks;

  LazChunk& last = chunks.back();
  for (LazChunk& chunk : std::span(chunks).first(chunks.size() - 1)) chunk.points = chunk_size;
  if (las.is_legacy()) {
    last.points =
        std::min<uint64_t>(chunk_size, las.points - std::min(las.points, points_in(chunks)));
    last.max_surplus = chunk_size - last.points;
  } else {
    last.points = get<uint32_t>(las.bytes, last.at + las.point_size);
  }
  return chunks;
}

/// Returns how many points were found beyond those of `chunks`.
uint64_t decompress(const Layout& las, std::string_view laszip_vlr,
                    std::span<const LazChunk> chunks,
                    const std::function<void(std::string_view)>& visit) {
  constexpr int kMaxDecoders = 8;
  const decoders::LazPoints points{static_cast<uint64_t>(las.format), las.point_size,
                                   las.point_size - las.standard_size()};
  const size_t count = std::min<size_t>(
      chunks.size(), at::in_parallel_region() ? 1 : std::min(kMaxDecoders, at::get_num_threads()));
  std::deque<ChildProcess> children;  // they take the chunks round-robin
  for (size_t first = 0; first < count; ++first) {
    std::vector<LazChunk> assigned;
    for (size_t i = first; i < chunks.size(); i += count) assigned.push_back(chunks[i]);
    ChildProcess& child = children.emplace_back("laz", las.bytes);
    child.send(bytes_of(std::vector{points}));
    child.send(laszip_vlr);
    child.send(bytes_of(assigned));
  }
  uint64_t surplus = 0;
  for (size_t i = 0; i < chunks.size(); ++i) {
    ChildProcess& child = children[i % count];
    for (uint64_t done = 0; done < chunks[i].points; done += points.points_per_message())
      visit(child.receive());
    if (chunks[i].max_surplus > 0) surplus += get<uint64_t>(child.receive(), 0);
  }
  return surplus;
}

void for_each_compressed_block(const Layout& las,
                               const std::function<void(std::string_view)>& visit) {
  const size_t available_bytes = las.bytes.size() - las.tail.size() - las.points_at;
  if (las.points == 0 && available_bytes < sizeof(uint64_t) + las.point_size) return;
  const std::string_view laszip_vlr = checked_laszip_vlr(las);
  const std::vector<LazChunk> chunks = chunks_of(las, laszip_vlr);
  uint64_t stored_points = points_in(chunks);
  if (stored_points < las.points)
    throw Error("its chunks hold fewer than its {} points: is it damaged?", las.points);
  if (stored_points == las.points) {
    stored_points += decompress(las, laszip_vlr, chunks, visit);
  } else if (chunks.back().max_surplus > 0) {
    stored_points +=
        decompress(las, laszip_vlr, std::span(chunks).last(1), [](std::string_view) {});
  }
  if (stored_points > las.points) las.refuse_uncounted(stored_points);
}

}  // namespace

void for_each_block(const Layout& las, const std::function<void(std::string_view)>& visit) {
  if (las.compressed) {
    for_each_compressed_block(las, visit);
    return;
  }
  const std::string_view records = las.bytes.substr(las.points_at, las.points * las.point_size);
  const size_t size = kBlockPoints * las.point_size;
  for (size_t at = 0; at < records.size(); at += size) visit(records.substr(at, size));
}

}  // namespace pointveil::io::las
