#pragma once

#include <limits>
#include <string>
#include <vector>

#include "pointveil/io/bytes.h"

// The header and variable-length records (VLRs) of a LAS file. The LAZ decoder program uses this
// file too, so it must not include LibTorch.

namespace pointveil::io::las {

/// Byte offsets in the public header block.
enum HeaderField : uint8_t {
  kGlobalEncoding = 6,
  kMajorVersion = 24,
  kMinorVersion = 25,
  kSystemIdentifier = 26,
  kGeneratingSoftware = 58,
  kCreationDay = 90,
  kCreationYear = 92,
  kHeaderSize = 94,
  kPointsAt = 96,
  kRecordCount = 100,
  kPointFormat = 104,
  kPointSize = 105,
  kLegacyPointCount = 107,
  kScales = 131,
  kOffsets = 155,
  kExtent = 179,  ///< It holds the maximum and then the minimum of each axis.
  kWaveformsAt = 227,
  kExtendedRecordsAt = 235,
  kExtendedRecordCount = 243,
  kPointCount = 247,  ///< It is followed by the number of points for each return number.
};

/// Bits of the global encoding.
enum EncodingBit : uint8_t { kStandardGpsTime = 1, kExternalWaveforms = 4, kCrsIsWkt = 16 };

/// Byte offsets in the payload of the LASzip VLR.
enum LazField : uint8_t { kLazCompressor = 0, kLazChunkSize = 12, kLazFirstItemVersion = 38 };

inline constexpr std::string_view kLaszipUser = "laszip encoded";
inline constexpr uint16_t kLaszipId = 22204;
inline constexpr size_t kRecordHeaderSize = 54;

/// The maximum size of a point record, and of a VLR's payload.
inline constexpr size_t kMaxRecordBytes = std::numeric_limits<uint16_t>::max();

constexpr bool has_gps_time(int format) { return format != 0 && format != 2; }
constexpr bool has_near_infrared(int format) { return format == 8 || format == 10; }
constexpr bool has_colour(int format) {
  return format == 2 || format == 3 || format == 5 || format == 7 || has_near_infrared(format);
}
constexpr bool has_waveforms(int format) { return format == 4 || format == 5 || format >= 9; }

/// Returns a VLR, with its header.
inline std::string new_record(std::string_view user, uint16_t id, std::string_view data) {
  if (data.size() > kMaxRecordBytes) throw Error("it has too many extra fields to take more");
  std::string record(kRecordHeaderSize, '\0');
  record.replace(2, user.size(), user);
  put<uint16_t>(record, 18, id);
  put<uint16_t>(record, 20, data.size());
  return record.append(data);
}

/// Returns a LAS 1.4 header followed by `records`. The caller sets the counts, scales and extent.
inline std::string new_header(int format, size_t point_size, bool compressed,
                              const std::vector<std::string>& records) {
  constexpr size_t kSize = 375;
  std::string bytes(kSize, '\0');
  bytes.replace(0, 4, "LASF");
  put<uint8_t>(bytes, kMajorVersion, 1);
  put<uint8_t>(bytes, kMinorVersion, 4);
  put<uint16_t>(bytes, kHeaderSize, kSize);
  put<uint32_t>(bytes, kRecordCount, records.size());
  put<uint8_t>(bytes, kPointFormat, format | (compressed ? 0x80 : 0));
  put<uint16_t>(bytes, kPointSize, point_size);
  for (const std::string& record : records) bytes += record;
  put<uint32_t>(bytes, kPointsAt, bytes.size());
  return bytes;
}

}  // namespace pointveil::io::las
