#include "pointveil/io/las/laszip_codec.h"

#include <laszip/laszip_api.h>

#include <sstream>

#include "pointveil/io/bytes.h"
#include "pointveil/io/las/header.h"

namespace pointveil::io::las {
namespace {

class Laszip {
 public:
  Laszip() {
    laszip_create(&handle_);
    check(laszip_get_point_pointer(handle_, &point_));
  }
  Laszip(int format, size_t point_size) : Laszip() {
    check(laszip_set_point_type_and_size(handle_, format, point_size));
  }
  ~Laszip() {
    laszip_close_reader(handle_);
    laszip_close_writer(handle_);
    laszip_destroy(handle_);
  }
  Laszip(const Laszip&) = delete;
  Laszip& operator=(const Laszip&) = delete;

  laszip_POINTER handle() const { return handle_; }
  laszip_point& point() const { return *point_; }

  void check(int status) const {
    if (status == 0) return;
    char* cause = nullptr;
    laszip_get_error(handle_, &cause);
    throw Error("LASzip refuses its points: {:?}", cause == nullptr ? "" : cause);
  }

 private:
  laszip_POINTER handle_ = nullptr;
  laszip_point* point_ = nullptr;
};

/// Calls `copy(field, at, size)` for each byte range that a record and LASzip's point have in
/// common.
void for_each_shared_run(laszip_point& point, int format, const auto& copy) {
  size_t at = 0;
  const auto next = [&](void* field, size_t size) {
    copy(field, std::exchange(at, at + size), size);
  };
  next(&point, format < 6 ? 20 : 14);
  if (format >= 6) {
    at += 2;  // the bit fields
    next(&point.extended_classification, 1);
    next(&point.user_data, 1);
    next(&point.extended_scan_angle, 2);
    next(&point.point_source_ID, 2);
  }
  if (has_gps_time(format)) next(&point.gps_time, 8);
  if (has_colour(format)) next(point.rgb, has_near_infrared(format) ? 8 : 6);
  if (has_waveforms(format)) next(point.wave_packet, sizeof point.wave_packet);
  if (point.num_extra_bytes > 0) next(point.extra_bytes, point.num_extra_bytes);
}

void to_record(laszip_point& point, int format, char* record) {
  for_each_shared_run(point, format, [&](const void* field, size_t at, size_t size) {
    std::memcpy(record + at, field, size);
  });
  if (format < 6) return;
  record[14] =
      static_cast<char>(point.extended_return_number | point.extended_number_of_returns << 4);
  record[15] =
      static_cast<char>(point.extended_classification_flags | point.extended_scanner_channel << 4 |
                        point.scan_direction_flag << 6 | point.edge_of_flight_line << 7);
}

void from_record(const char* record, int format, laszip_point& point) {
  for_each_shared_run(point, format, [&](void* field, size_t at, size_t size) {
    std::memcpy(field, record + at, size);
  });
  if (format < 6) return;
  const auto returns = static_cast<uint8_t>(record[14]), flags = static_cast<uint8_t>(record[15]);
  point.extended_point_type = 1;
  point.extended_return_number = returns & 15;
  point.extended_number_of_returns = returns >> 4;
  point.extended_classification_flags = flags & 15;
  point.extended_scanner_channel = flags >> 4 & 3;
  point.scan_direction_flag = flags >> 6 & 1;
  point.edge_of_flight_line = flags >> 7;
  // LASzip requires the legacy copies of the flags to agree.
  point.synthetic_flag = flags & 1;
  point.keypoint_flag = flags >> 1 & 1;
  point.withheld_flag = flags >> 2 & 1;
}

/// LASzip reads only whole files, so this wraps a chunk in a file with no stated number of points.
std::string file_around(std::string_view chunk, std::string description, int format,
                        size_t point_size) {
  constexpr uint32_t kUnbounded = ~0U - 1;
  put(description, kLazChunkSize, kUnbounded);
  // Each item is a type, a size and a version. The wave packets of formats 4 and 5 have only one
  // coding, but laz-rs calls it version 2, which LASzip refuses.
  constexpr uint16_t kWavePacket = 9;
  for (size_t at = kLazFirstItemVersion; at + 2 <= description.size(); at += 6) {
    if (io::get<uint16_t>(description, at - 4) == kWavePacket) put<uint16_t>(description, at, 1);
  }
  std::string file = new_header(format, point_size, /*compressed=*/true,
                                {new_record(kLaszipUser, kLaszipId, description)});
  put<uint64_t>(file, kPointCount, kUnbounded);
  // A chunk table offset that points at itself means that no table was written.
  const size_t points_at = file.size();
  file.resize(points_at + sizeof(uint64_t));
  put<uint64_t>(file, points_at, points_at);
  return file.append(chunk);
}

class LaszipReader final : public ChunkReader {
 public:
  LaszipReader(std::string file, int format) : stream_(std::move(file)), format_(format) {
    laszip_BOOL is_compressed = 0;
    laszip_.check(laszip_open_reader_stream(laszip_.handle(), stream_, &is_compressed));
  }

  bool read(char* record) override {
    if (laszip_read_point(laszip_.handle()) != 0) return false;
    to_record(laszip_.point(), format_, record);
    return true;
  }

  bool has_bytes_left() override { return stream_.rdbuf()->in_avail() > 0; }

 private:
  std::istringstream stream_;
  Laszip laszip_;
  int format_;
};

}  // namespace

std::unique_ptr<ChunkReader> laszip_reader(std::string_view chunk, std::string_view description,
                                           int format, size_t point_size) {
  return std::make_unique<LaszipReader>(
      file_around(chunk, std::string(description), format, point_size), format);
}

std::string laszip_chunk(std::string_view records, int format, size_t point_size) {
  std::ostringstream stream;
  const Laszip laszip(format, point_size);
  laszip.check(laszip_open_writer_stream(laszip.handle(), stream, /*compress=*/1,
                                         /*do_not_write_header=*/1));
  for (size_t at = 0; at < records.size(); at += point_size) {
    from_record(&records[at], format, laszip.point());
    laszip.check(laszip_write_point(laszip.handle()));
  }
  laszip.check(laszip_close_writer(laszip.handle()));
  // The chunk lies between the chunk table's offset and the table itself.
  const auto table_at = io::get<uint64_t>(stream.view(), 0);
  return std::string(part(stream.view(), sizeof table_at, table_at - sizeof table_at));
}

std::string laszip_description(int format, size_t point_size) {
  const Laszip laszip(format, point_size);
  laszip_U8* record = nullptr;  // `laszip` owns it.
  laszip_U32 size = 0;
  laszip.check(laszip_create_laszip_vlr(laszip.handle(), &record, &size));
  return {record + kRecordHeaderSize, record + size};
}

}  // namespace pointveil::io::las
