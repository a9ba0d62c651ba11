#include "pointveil/io/npy.h"

#include <c10/util/safe_numerics.h>

#include <regex>

#include "pointveil/core/error.h"
#include "pointveil/core/text.h"
#include "pointveil/io/formats.h"

namespace pointveil::io {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kLongestHeader = 4096;
constexpr int64_t kMostColumns = 16;

/// Cuts the header, a Python dictionary, from the front of `bytes`.
std::string take_header(std::string_view& bytes) {
  constexpr size_t kLengthAt = kMagic.size() + 2;  // after the two bytes of the version
  if (!bytes.starts_with(kMagic) || bytes.size() < kLengthAt + 4) {
    throw Error("it is not a NumPy array, as numpy.save writes it");
  }
  const ScalarType length_type{bytes[kMagic.size()] == 1 ? at::kUInt16 : at::kUInt32};
  const auto length = static_cast<size_t>(length_type.read(&bytes[kLengthAt]));
  bytes.remove_prefix(kLengthAt + length_type.size());
  if (length > std::min(bytes.size(), kLongestHeader)) throw Error("its header is damaged");
  const std::string header(bytes.substr(0, length));
  bytes.remove_prefix(length);
  return header;
}

std::string entry(const std::string& header, const std::regex& pattern) {
  std::smatch found;
  if (!std::regex_search(header, found, pattern)) throw Error("its header is damaged");
  return found[1];
}

ScalarType type_in(const std::string& header) {
  static const std::regex pattern(R"(['"]descr['"] *: *['"]?([^'"]+))");
  static const std::map<std::string, at::ScalarType> types{
      {"b1", at::kByte},   {"i1", at::kChar}, {"u1", at::kByte},   {"i2", at::kShort},
      {"u2", at::kUInt16}, {"i4", at::kInt},  {"u4", at::kUInt32}, {"i8", at::kLong},
      {"u8", at::kUInt64}, {"f2", at::kHalf}, {"f4", at::kFloat},  {"f8", at::kDouble}};
  const std::string name = entry(header, pattern);
  const auto found = types.find(name.substr(1));
  if (found == types.end()) {
    throw Error("it holds objects, text or records ({}): save a plain array of numbers",
                excerpt(name));
  }
  return {found->second, name.front() == '>'};
}

std::vector<int64_t> shape_in(const std::string& header) {
  static const std::regex pattern(
      R"(['"]shape['"] *: *\(((?: *\d{1,18}L? *,){0,8} *\d{0,18})L? *\))");
  static const std::regex digits(R"(\d+)");
  const std::string extents = entry(header, pattern);
  std::vector<int64_t> shape;
  for (std::sregex_iterator it(extents.begin(), extents.end(), digits), end; it != end; ++it) {
    shape.push_back(std::stoll(it->str()));
  }
  return shape;
}

}  // namespace

NpyArray::NpyArray(std::string_view bytes) : data_(bytes) {
  static const std::regex order(R"(['"]fortran_order['"] *: *(True|False))");
  const std::string header = take_header(data_);
  type_ = type_in(header);
  shape_ = shape_in(header);
  if (std::ranges::count(shape_, 0) > 0) throw Error("it is empty: its shape is {}", shape_);

  const bool first_is_fastest = entry(header, order) == "True";
  strides_.resize(shape_.size());
  uint64_t count = 1;
  for (size_t i = 0; i < shape_.size(); ++i) {
    const size_t dim = first_is_fastest ? i : shape_.size() - 1 - i;
    strides_[dim] = static_cast<int64_t>(count);
    if (c10::mul_overflows(count, static_cast<uint64_t>(shape_[dim]), &count) ||
        count > data_.size() / type_.size()) {
      throw Error("it is too short for its shape {}: is it cut short?", shape_);
    }
  }
}

int64_t NpyArray::clouds() const {
  if (shape_.size() < 2 || shape_.size() > 3 || shape_.back() < 3 || shape_.back() > kMostColumns) {
    throw Error(
        "its shape is {}, but must be [points, 3] or [shapes, points, 3], with up to {} more "
        "columns after x, y and z",
        shape_, kMostColumns - 3);
  }
  return shape_.size() == 3 ? shape_[0] : 1;
}

Geometry NpyArray::cloud(int64_t index) const {
  if (index < 0 || index >= clouds()) throw Error("it has no shape {}", index);
  const Tensor columns = read(shape_.size() - 2, index * strides_[0]);
  NamedTensors fields;
  for (int64_t column = 3; column < columns.size(1); ++column) {
    fields[fmt::format("column{}", column)] = columns.select(1, column).clone();
  }
  return Geometry::of(columns.narrow(1, 0, 3), fields);
}

Tensor NpyArray::read(size_t first, int64_t offset) const {
  const auto shape = at::IntArrayRef(shape_).slice(first);
  Tensor result = at::empty(shape, at::kDouble);
  std::vector<int64_t> place(shape.size());
  for (double& value : elements<double>(result)) {
    value = type_.read(&data_[offset * type_.size()]);
    for (size_t dim = shape.size(); dim-- > 0;) {  // count on, as an odometer does
      offset += strides_[first + dim];
      if (++place[dim] < shape[dim]) break;
      offset -= shape[dim] * strides_[first + dim];
      place[dim] = 0;
    }
  }
  return result;
}

Geometry parse_npy(std::string_view bytes) {
  const NpyArray array(bytes);
  if (array.clouds() != 1) throw Error("it holds {} shapes, not one", array.clouds());
  return array.cloud(0);
}

std::string npy_header(int64_t rows, int64_t columns) {
  constexpr char kLength = 118;  // so that the values start at byte 128
  const auto dictionary =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", rows, columns);
  return fmt::format("{}\x01{}{}{}{:<{}}\n", kMagic, '\0', kLength, '\0', dictionary, kLength - 1);
}

}  // namespace pointveil::io
