#include "pointveil/io/arrays/npy.h"

#include <regex>

#include "pointveil/core/error.h"
#include "pointveil/core/text.h"
#include "pointveil/io/arrays/zip.h"
#include "pointveil/io/writers.h"

namespace pointveil::io {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
// A structured array names every field in its header.
constexpr size_t kMaxHeaderBytes = 256 * kMaxColumns;

/// Removes the header, a Python dictionary, from the front of `bytes`, and returns it.
std::string take_header(std::string_view& bytes) {
  constexpr size_t kLengthAt = kMagic.size() + 2;  // after the two bytes of the version
  if (!bytes.starts_with(kMagic) || bytes.size() < kLengthAt + 4) {
    throw Error("it is not a NumPy array, as numpy.save writes it");
  }
  const ScalarType length_type{bytes[kMagic.size()] == 1 ? at::kUInt16 : at::kUInt32};
  const auto length = static_cast<size_t>(length_type.read(&bytes[kLengthAt]));
  bytes.remove_prefix(kLengthAt + length_type.size());
  if (length > bytes.size()) throw Error("it ends within its header: is it cut short?");
  if (length > kMaxHeaderBytes)
    throw Error("its header is too long for the limit of {} fields: save fewer", kMaxColumns);
  const std::string header(bytes.substr(0, length));
  bytes.remove_prefix(length);
  return header;
}

/// `pattern` must bound its repetitions, because std::regex uses stack for each character.
std::string header_value(const std::string& header, const std::regex& pattern) {
  std::smatch match;
  if (!std::regex_search(header, match, pattern)) throw Error("its header is damaged");
  return match[1];
}

std::vector<int64_t> shape_in(const std::string& header) {
  static const std::regex pattern(
      R"(['"]shape['"] {0,9}: {0,9}\(((?: {0,9}\d{1,18}L? {0,9},){0,8} {0,9}\d{0,18})L? {0,9}\))");
  static const std::regex digits(R"(\d+)");
  const std::string extents = header_value(header, pattern);
  std::vector<int64_t> shape;
  for (std::sregex_iterator it(extents.begin(), extents.end(), digits), end; it != end; ++it) {
    shape.push_back(std::stoll(it->str()));
  }
  return shape;
}

/// `fields` lists (name, type) or (name, type, (count,)) for each field of a record.
Arrays fields_of_records(const std::string& fields, const std::vector<int64_t>& shape,
                         std::string_view data) {
  static const std::regex pattern(
      R"(\('([^']{0,200})', '(.[a-zA-Z])(\d{1,4})'(?:, \((\d{1,4}),\))?\)(, )?)");
  struct Field {
    std::string name, type;
    int64_t count, at;
  };
  std::vector<Field> numeric_fields;
  int64_t size = 0;
  size_t matched = 0;
  for (std::sregex_iterator it(fields.begin(), fields.end(), pattern), end; it != end; ++it) {
    const int64_t count = (*it)[4].matched ? std::stoll(it->str(4)) : 1;
    const bool is_text = it->str(2).find_first_of("SUV") != std::string::npos;
    if (!is_text) numeric_fields.push_back({it->str(1), it->str(2) + it->str(3), count, size});
    size += count * std::stoll(it->str(3)) * (it->str(2).ends_with('U') ? 4 : 1);
    matched += it->length();
  }
  if (matched != fields.size() || shape.size() != 1 || numeric_fields.empty())
    throw Error("it holds objects, or nested records: save an array of numbers");
  Arrays arrays;
  for (const auto& [name, type, count, at] : numeric_fields) {
    arrays[name] = Array::strided(Array::type_named(type), {shape[0], count},
                                  {size, static_cast<int64_t>(Array::type_named(type).size())},
                                  data.substr(std::min<size_t>(at, data.size())));
  }
  return arrays;
}

}  // namespace

Arrays parse_npy(std::string_view bytes) {
  static const std::regex order(R"(['"]fortran_order['"] {0,9}: {0,9}(True|False))");
  static const std::regex type(R"(['"]descr['"] {0,9}: {0,9}(['"][^'"]{1,20}|\[))");
  const std::string header = take_header(bytes);
  const std::string kind = header_value(header, type);
  if (kind == "[") {
    const size_t start = header.find('[') + 1;
    return fields_of_records(header.substr(start, header.rfind(']') - start), shape_in(header),
                             bytes);
  }
  return {{"", Array::dense(Array::type_named(kind.substr(1)), shape_in(header), bytes,
                            header_value(header, order) == "True")}};
}

Arrays parse_npz(std::string_view bytes) {
  const Zip zip(bytes);
  Arrays arrays;
  for (const std::string& name : zip.names()) {
    if (!name.ends_with(".npy")) continue;
    const auto member = std::make_shared<const std::string>(zip.read(name));
    std::string_view rest = *member;
    // Objects, strings and dates are skipped.
    static const std::regex not_numbers(R"('descr': '.[OSUM])");
    if (std::regex_search(take_header(rest), not_numbers)) continue;
    for (auto& [field, array] : parse_npy(*member)) {
      array.owner = member;
      arrays[field.empty() ? name.substr(0, name.size() - 4) : field] = array;
    }
  }
  return arrays;
}

std::string npy_header(int64_t rows, int64_t columns, std::string_view type) {
  constexpr char kLength = 118;  // so that the values start at byte 128
  const auto dictionary = fmt::format(
      "{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {}), }}", type, rows, columns);
  return fmt::format("{}\x01{}{}{}{:<{}}\n", kMagic, '\0', kLength, '\0', dictionary, kLength - 1);
}

void write_npy(const Table& table, const Path& out, const WriteOptions& options) {
  BufferedFile file(out);
  file.write(npy_header(table.rows, std::ssize(table.columns), "<f8"));
  table.for_each([&](const Row& row) {
    file.write({reinterpret_cast<const char*>(row.values.data()), row.values.size_bytes()});
  });
  file.commit(options.before_commit);
}

}  // namespace pointveil::io
