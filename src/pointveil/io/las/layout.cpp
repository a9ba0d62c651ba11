#include "pointveil/io/las/layout.h"

#include <array>
#include <cmath>

#include "pointveil/io/bytes.h"
#include "pointveil/io/table.h"

namespace pointveil::io::las {
namespace {

constexpr auto kStandardSizes = std::to_array<size_t>({20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67});
constexpr uint8_t kCompressionBits = 0xC0;

std::vector<Record> read_records(std::string_view bytes, uint64_t count, bool extended) {
  const size_t header = extended ? Record::kExtendedHeader : kRecordHeaderSize;
  std::vector<Record> records;
  for (; count > 0; --count) {
    const uint64_t size = extended ? get<uint64_t>(bytes, 20) : get<uint16_t>(bytes, 20);
    records.push_back({get_text(bytes, 2, 16), get<uint16_t>(bytes, 18), part(bytes, header, size),
                       part(bytes, 0, header + size)});
    bytes.remove_prefix(header + size);
  }
  return records;
}

std::vector<ExtraField> read_extra_fields(std::string_view descriptors) {
  constexpr auto kTypes = ExtraField::kTypes;
  std::vector<ExtraField> fields;
  for (; descriptors.size() >= ExtraField::kDescriptorSize;
       descriptors.remove_prefix(ExtraField::kDescriptorSize)) {
    const size_t type = get<uint8_t>(descriptors, 2);
    if (type > 3 * kTypes.size()) throw Error("an extra field has the unknown type {}", type);
    const size_t size = type == ExtraField::kUndocumented
                            ? get<uint8_t>(descriptors, 3)
                            : c10::elementSize(kTypes[(type - 1) % kTypes.size()]) *
                                  ((type - 1) / kTypes.size() + 1);
    fields.push_back({get_text(descriptors, 4, 32), get_text(descriptors, 160, 32), size,
                      descriptors.substr(0, ExtraField::kDescriptorSize)});
  }
  return fields;
}

void read_header(Layout& las) {
  if (!las.bytes.starts_with("LASF")) throw Error("it is not LAS or LAZ: it lacks their signature");
  las.header = part(las.bytes, 0, get<uint16_t>(las.bytes, kHeaderSize));
  las.points_at = get<uint32_t>(las.header, kPointsAt);
  las.compressed = (get<uint8_t>(las.header, kPointFormat) & kCompressionBits) != 0;
  las.format = get<uint8_t>(las.header, kPointFormat) & ~kCompressionBits;
  las.point_size = get<uint16_t>(las.header, kPointSize);
  las.points = las.versioned_field(kPointCount);
  if (las.points == 0) las.points = get<uint32_t>(las.header, kLegacyPointCount);
  las.scales = get<Vec3>(las.header, kScales);
  las.offsets = get<Vec3>(las.header, kOffsets);

  if (las.format >= std::ssize(kStandardSizes))
    throw Error("point format {} is unknown", las.format);
  const auto is_valid_scale = [](double scale) { return std::isnormal(scale); };
  if (las.point_size < las.standard_size() || las.points_at < las.header.size() ||
      !std::ranges::all_of(las.scales, is_valid_scale)) {
    throw Error("its header is damaged");
  }
  check_limits(static_cast<int64_t>(las.points));
}

/// Whether `bytes` consists only of EVLRs. Some programs append those without counting them.
bool are_extended_records(std::string_view bytes) {
  while (bytes.size() >= Record::kExtendedHeader) {
    const auto size = get<uint64_t>(bytes, 20);
    if (size == 0 || size > bytes.size() - Record::kExtendedHeader) return false;
    bytes.remove_prefix(Record::kExtendedHeader + size);
  }
  return bytes.empty();
}

/// Returns the offset of the waveforms, if they are in this file. Headers are often wrong about
/// that.
std::optional<size_t> waveforms_at(const Layout& las, size_t points_end) {
  constexpr uint16_t kWaveformsId = 65535;
  const uint64_t at = las.versioned_field(kWaveformsAt);
  if (at < points_end || at > las.bytes.size() - Record::kExtendedHeader) return std::nullopt;
  const bool is_present = !las.compressed || (get_text(las.bytes, at + 2, 16).starts_with("LAS") &&
                                              get<uint16_t>(las.bytes, at + 18) == kWaveformsId);
  return is_present ? std::optional(at) : std::nullopt;
}

/// Whether `gap`, the bytes between the counted points and the next section, holds more points. It
/// is taken as padding if it is shorter than a record, repeats one byte, or is short and would
/// decode to a point outside the header's extent.
bool holds_points(const Layout& las, std::string_view gap) {
  constexpr size_t kMaxArbitraryPadding = 1024;
  if (gap.size() < las.point_size || gap.find_first_not_of(gap[0]) == std::string_view::npos ||
      are_extended_records(gap)) {
    return false;
  }
  if (gap.size() % las.point_size == 0 || gap.size() > kMaxArbitraryPadding) return true;
  for (size_t axis = 0; axis < 3; ++axis) {
    const double value = get<int32_t>(gap, 4 * axis) * las.scales[axis] + las.offsets[axis];
    const auto [max, min] = get<std::array<double, 2>>(las.header, kExtent + 16 * axis);
    if (value < min - 1 || value > max + 1) return false;
  }
  return true;
}

}  // namespace

Layout::Layout(std::string_view file) : bytes(file) {
  read_header(*this);
  padding = part(bytes, header.size(), points_at - header.size());
  records = read_records(padding, get<uint32_t>(header, kRecordCount), /*extended=*/false);
  for (const Record& record : records) padding.remove_prefix(record.whole.size());

  size_t tail_at = bytes.size();
  if (const auto count = static_cast<uint32_t>(versioned_field(kExtendedRecordCount)); count > 0) {
    tail_at = versioned_field(kExtendedRecordsAt);
    extended_records =
        read_records(part(bytes, tail_at, bytes.size() - tail_at), count, /*extended=*/true);
  }
  const size_t points_end = points_at + (compressed ? 0 : points * point_size);
  if (points_end > tail_at)
    throw Error("it has room for fewer than its {} points: is it cut short?", points);
  tail_at = std::min(tail_at, waveforms_at(*this, points_end).value_or(tail_at));
  if (!compressed && holds_points(*this, bytes.substr(points_end, tail_at - points_end)))
    refuse_uncounted((tail_at - points_at) / point_size);
  tail = bytes.substr(compressed ? tail_at : points_end);

  if (const Record* record = find(std::mem_fn(&Record::is_extra_bytes))) {
    extra_fields = read_extra_fields(record->data);
  }
}

std::optional<size_t> Layout::colour_at() const {
  if (!has_colour(format)) return std::nullopt;
  return !is_legacy() ? 30 : has_gps_time(format) ? 28 : 20;
}

size_t Layout::standard_size() const { return kStandardSizes.at(format); }

uint64_t Layout::versioned_field(HeaderField field) const {
  const int first_minor_version = field == kWaveformsAt ? 3 : 4;
  const bool is_present =
      get<uint8_t>(header, kMinorVersion) >= first_minor_version && header.size() >= field + 8U;
  return is_present ? get<uint64_t>(header, field) : 0;
}

void Layout::refuse_uncounted(uint64_t held) const {
  throw Error(
      "its header counts {} points, but it holds {}: export it again, or correct the count in its "
      "header",
      points, held);
}

}  // namespace pointveil::io::las
