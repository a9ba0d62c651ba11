#include "pointveil/io/las/copy.h"

#include "pointveil/io/las/compressor.h"
#include "pointveil/io/las/points.h"

namespace pointveil::io::las {
namespace {

/// Readers locate extra fields by summing sizes, so undescribed extra bytes are given a descriptor.
std::string extra_bytes_record(const Layout& las, const CopyOptions& options) {
  const Record* old = las.find(std::mem_fn(&Record::is_extra_bytes));
  std::string data(old == nullptr ? "" : old->data);
  data.resize(las.extra_fields.size() * ExtraField::kDescriptorSize);

  size_t described = las.standard_size();
  for (size_t at = 0; const ExtraField& field : las.extra_fields) {
    const bool is_edited =
        described <= options.edited_at && options.edited_at < described + field.size;
    // The minimum and maximum in the edited field's descriptor would no longer be true.
    if (is_edited && data[at + 2] != ExtraField::kUndocumented)
      data[at + 3] &= ~ExtraField::kHasRange;
    described += field.size;
    at += ExtraField::kDescriptorSize;
  }
  if (described > las.point_size) throw Error("its extra fields are larger than its points");
  while (described < las.point_size) {
    // Some readers take bits 3 and 4 of this size for flags.
    const size_t size = std::min<size_t>(7, las.point_size - described);
    data +=
        descriptor_of({fmt::format("bytes_at_{}", described), "", ExtraField::kUndocumented, size});
    described += size;
  }
  for (const NewField& field : options.fields) data += descriptor_of(field);

  std::string record = new_record("LASF_Spec", 4, data);
  if (old != nullptr)
    record.replace(22, 32, old->whole.substr(old->whole.size() - old->data.size() - 32, 32));
  return record;
}

size_t point_size_with(const Layout& las, std::span<const NewField> fields) {
  size_t size = las.point_size;
  for (const NewField& field : fields) size += field.size;
  return size;
}

/// Returns all bytes that come before the point data.
std::string header_and_vlrs(const Layout& las, const CopyOptions& options) {
  const size_t point_size = point_size_with(las, options.fields);
  if (point_size > kMaxRecordBytes) throw Error("its points are too large to take more fields");

  std::vector<std::string> records;
  bool has_extra_bytes = false;
  for (const Record& record : las.records) {
    if (record.is_laszip() || record.is_copc()) continue;
    const bool describes_fields = record.is_extra_bytes() && !std::exchange(has_extra_bytes, true);
    records.push_back(describes_fields ? extra_bytes_record(las, options)
                                       : std::string(record.whole));
  }
  if (!has_extra_bytes) records.push_back(extra_bytes_record(las, options));
  if (options.compress)
    records.push_back(laszip_record(las.format, point_size, point_size - las.standard_size()));

  std::string front(las.header);
  for (const std::string& record : records) front += record;
  front += las.padding;
  put<uint32_t>(front, kPointsAt, front.size());
  put<uint32_t>(front, kRecordCount, records.size());
  put<uint8_t>(front, kPointFormat, las.format | (options.compress ? 0x80 : 0));
  put<uint16_t>(front, kPointSize, point_size);
  return front;
}

/// Copies what follows the point data to offset `start`, and updates the offsets to it in `front`.
void write_tail(const Layout& las, const AtomicFile& file, size_t start, std::string& front) {
  const auto offset_of = [&](std::string_view bytes) -> size_t {
    return bytes.begin() - las.bytes.begin();
  };
  std::vector<std::string_view> dropped;
  for (const Record& record : las.extended_records) {
    if (record.is_copc() || record.is_extra_bytes()) dropped.push_back(record.whole);
  }
  size_t at = offset_of(las.tail);
  for (const std::string_view gap : dropped) {
    file.write(las.bytes.substr(at, offset_of(gap) - at));
    at = offset_of(gap) + gap.size();
  }
  file.write(las.bytes.substr(at));

  for (const HeaderField field : {kWaveformsAt, kExtendedRecordsAt}) {
    const uint64_t old = las.versioned_field(field);
    if (old < offset_of(las.tail)) continue;
    uint64_t moved = old - offset_of(las.tail) + start;
    for (const std::string_view gap : dropped) moved -= offset_of(gap) < old ? gap.size() : 0;
    put<uint64_t>(front, field, moved);
  }
  if (!dropped.empty()) {
    put<uint32_t>(front, kExtendedRecordCount, las.extended_records.size() - dropped.size());
  }
}

}  // namespace

std::string laszip_record(int format, size_t point_size, size_t extra_size) {
  return new_record(kLaszipUser, kLaszipId,
                    Compressor::description(format, point_size, extra_size));
}

std::string descriptor_of(const NewField& field) {
  std::string descriptor(ExtraField::kDescriptorSize, '\0');
  put<uint8_t>(descriptor, 2, field.type);
  put<uint8_t>(descriptor, 3, field.type == ExtraField::kUndocumented ? field.size : 0);
  descriptor.replace(4, field.name.size(), field.name);
  return descriptor.replace(160, field.description.size(), field.description);
}

void check_copy(const Layout& las, const CopyOptions& options) { header_and_vlrs(las, options); }

void write_copy(const Layout& las, const Path& out, const CopyOptions& options,
                const PointEditor& edit) {
  const size_t size = point_size_with(las, options.fields);
  std::string front = header_and_vlrs(las, options);
  AtomicFile file(out);
  file.write(front);

  std::optional<Compressor> compressor;
  if (options.compress)
    compressor.emplace(file, front.size(), las.format, size, size - las.standard_size());
  uint64_t row = 0;
  for_each_block(las, [&](std::string_view block) {
    std::string edited(block.size() / las.point_size * size, '\0');
    for (size_t i = 0; i * size < edited.size(); ++i) {
      block.copy(&edited[i * size], las.point_size, i * las.point_size);
      edit(row++, {&edited[i * size], size});
    }
    compressor ? compressor->add(edited) : file.write(edited);
  });

  write_tail(las, file, compressor ? compressor->finish() : front.size() + row * size, front);
  file.overwrite(0, front);
  file.commit();
}

}  // namespace pointveil::io::las
