#include "pointveil/io/pcd/rows.h"

extern "C" {
#include <liblzf/lzf.h>
}

#include "pointveil/core/text.h"
#include "pointveil/io/bytes.h"
#include "pointveil/io/stamp.h"
#include "pointveil/io/table.h"

namespace pointveil::io {
namespace {

using Words = std::vector<std::string>;

/// The oldest files give only field names, and each such field is one float32.
std::vector<PcdRows::Field> fields_of(std::map<std::string, Words>& lines) {
  static const std::map<std::string, at::ScalarType> types{
      {"i1", at::kChar},  {"u1", at::kByte},   {"i2", at::kShort}, {"u2", at::kUInt16},
      {"i4", at::kInt},   {"u4", at::kUInt32}, {"i8", at::kLong},  {"u8", at::kUInt64},
      {"f4", at::kFloat}, {"f8", at::kDouble}};
  const Words& names = lines[lines.contains("columns") ? "columns" : "fields"];
  if (names.empty()) throw Error("its header has no FIELDS");
  const auto word = [&](const std::string& key, size_t i, const char* fallback) {
    if (lines[key].empty()) return std::string(fallback);
    if (lines[key].size() == names.size()) return lower_case(lines[key][i]);
    throw Error("its header has {} fields, and a {} for {}", names.size(), key, lines[key].size());
  };
  std::vector<PcdRows::Field> fields;
  size_t values = 0;
  for (size_t i = 0; i < names.size(); ++i) {
    const auto type = types.find(word("type", i, "f") + word("size", i, "4"));
    const int32_t count = number_in<int32_t>(word("count", i, "1")).value_or(-1);
    if (type == types.end() || count < 0)
      throw Error("its field {} has an unknown type, size or count", excerpt(names[i]));
    check_limits(0, values += count);
    if (count > 0) fields.push_back({names[i], {type->second}, count});
  }
  if (fields.empty()) throw Error("its fields have no values");
  return fields;
}

std::string header_of(const std::vector<PcdRows::Field>& fields, int64_t points, int64_t height,
                      std::string_view viewpoint, std::string_view stamp, bool is_text) {
  std::array<std::string, 4> lines;
  auto& [names, sizes, kinds, counts] = lines;
  for (const PcdRows::Field& field : fields) {
    const at::ScalarType type = field.type.type;
    names += " " + field.name;
    sizes += fmt::format(" {}", field.type.size());
    kinds += c10::isFloatingType(type) ? " F" : c10::isSignedType(type) ? " I" : " U";
    counts += fmt::format(" {}", field.count);
  }
  return fmt::format(
      "# .PCD v0.7 - Point Cloud Data file format\n# {}{}\nVERSION 0.7\nFIELDS{}\nSIZE{}\nTYPE{}\n"
      "COUNT{}\nWIDTH {}\nHEIGHT {}\nVIEWPOINT {}\nPOINTS {}\nDATA {}\n",
      kStampPrefix, stamp, names, sizes, kinds, counts, points / height, height, viewpoint, points,
      is_text ? "ascii" : "binary");
}

}  // namespace

PcdRows::PcdRows(std::string_view bytes) : text_(bytes) {
  read_header();
  body_ = text_.rest_of_text();
  const std::string_view header(bytes.begin(), body_.begin());
  if (const size_t at = header.find(fmt::format("# {}", kStampPrefix)); at != header.npos) {
    const std::string_view rest = header.substr(at + 2 + kStampPrefix.size());
    stamp = rest.substr(0, rest.find_first_of("\r\n"));
  }
  body_.remove_prefix(std::min<size_t>(body_.size(), body_.starts_with("\r\n") ? 2 : 1));
  const size_t min_size = is_compressed_ ? 0 : is_text ? points : points * point_size();
  if (body_.size() < min_size)
    throw Error("it has no room for the {} points that its header counts: is it cut short?",
                points);
}

void PcdRows::read_header() {
  constexpr size_t kMaxLines = 100;
  std::map<std::string, Words> lines;
  while (!lines.contains("data")) {
    text_.expect_line("its header's DATA line");
    if (lines.size() > kMaxLines) text_.fail("this is not the header of a PCD file");
    Words& words = lines[lower_case(text_.word())];
    while (text_.has_word() && words.size() <= kMaxColumns) words.emplace_back(text_.word());
  }
  fields = fields_of(lines);

  const auto number = [&](const std::string& key, int64_t fallback) {
    if (lines[key].empty()) return fallback;
    const auto value = number_in<int64_t>(lines[key][0]);
    if (!value || *value < 0) throw Error("its header's {} is {}", key, excerpt(lines[key][0]));
    check_limits(*value);
    return *value;
  };
  height_ = std::max<int64_t>(1, number("height", 1));
  const uint64_t cells = static_cast<uint64_t>(number("width", 0)) * height_;
  check_limits(static_cast<int64_t>(cells));
  if (lines["points"].empty() && lines["width"].empty()) throw Error("its header has no POINTS");
  points = number("points", static_cast<int64_t>(cells));
  if (cells > 0 && std::cmp_not_equal(cells, points))
    throw Error("its header has {} POINTS, but WIDTH times HEIGHT is {}", points, cells);
  if (cells == 0) height_ = 1;
  if (!lines["viewpoint"].empty()) viewpoint_ = fmt::to_string(fmt::join(lines["viewpoint"], " "));

  const std::string encoding = lines["data"].empty() ? "" : lower_case(lines["data"][0]);
  is_text = encoding == "ascii";
  is_compressed_ = encoding == "binary_compressed";
  if (!is_text && !is_compressed_ && encoding != "binary")
    throw Error("its DATA is {}, not ascii, binary or binary_compressed", excerpt(encoding));
}

size_t PcdRows::point_size() const {
  size_t size = 0;
  for (const Field& field : fields) size += field.type.size() * field.count;
  return size;
}

std::string PcdRows::decompress() const {
  constexpr uint64_t kMaxLzfRatio = 90;
  const std::string_view compressed = part(body_, 8, get<uint32_t>(body_, 0));
  const uint64_t size = get<uint32_t>(body_, 4);
  if (size != points * point_size() || size > kMaxLzfRatio * compressed.size())
    throw Error("its compressed data cannot hold the {} points that its header counts", points);
  check_unpacked_size(size);
  std::string bytes(size, '\0');
  if (lzf_decompress(compressed.data(), compressed.size(), bytes.data(), size) != size)
    throw Error("its compressed points are damaged");
  return bytes;
}

void PcdRows::for_each_line(const Visitor& visit) const {
  TextScanner text = text_;
  std::vector<std::string_view> cells;
  for (int64_t point = 0; point < points; ++point) {
    text.expect_line("the last point that its header counts");
    cells.clear();
    for (const Field& field : fields) {
      for (int64_t i = 0; i < field.count; ++i) text.number_in(cells.emplace_back(text.word()));
    }
    if (text.has_word()) text.fail("it has more numbers than the header has fields");
    visit(cells);
  }
  if (text.next_line() && parse_number(text.word()))
    text.fail("there are more points than the header counts");
}

void PcdRows::for_each(const Visitor& visit) const {
  if (is_text) {
    for_each_line(visit);
    return;
  }
  if (points == 0) return;
  // Compressed data is stored field by field, and uncompressed data point by point.
  const std::string storage = is_compressed_ ? decompress() : "";
  const std::string_view data = is_compressed_ ? storage : body_;
  const size_t stride = point_size();
  std::vector<std::string_view> cells;
  for (int64_t point = 0; point < points; ++point) {
    cells.clear();
    size_t field_offset = 0;
    for (const Field& field : fields) {
      const size_t size = field.type.size() * field.count;
      const size_t start =
          is_compressed_ ? field_offset * points + point * size : point * stride + field_offset;
      for (size_t at = 0; at < size; at += field.type.size())
        cells.push_back(data.substr(start + at, field.type.size()));
      field_offset += size;
    }
    visit(cells);
  }
}

std::string PcdRows::header_with(const std::vector<Field>& new_fields,
                                 std::string_view new_stamp) const {
  return header_of(new_fields, points, height_, viewpoint_, new_stamp, is_text);
}

std::string pcd_header(const std::vector<PcdRows::Field>& fields, int64_t points,
                       std::string_view stamp) {
  return header_of(fields, points, 1, "0 0 0 1 0 0 0", stamp, /*is_text=*/false);
}

}  // namespace pointveil::io
