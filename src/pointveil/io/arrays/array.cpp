#include "pointveil/io/arrays/array.h"

#include <numeric>

#include "pointveil/core/error.h"
#include "pointveil/core/text.h"

namespace pointveil::io {

Array Array::dense(ScalarType type, std::vector<int64_t> shape, std::string_view data,
                   bool column_major) {
  std::vector<int64_t> strides(shape.size());
  uint64_t stride = type.size();  // If this overflows, `strided` refuses the array.
  for (size_t i = 0; i < shape.size(); ++i) {
    const size_t dim = column_major ? i : shape.size() - 1 - i;
    strides[dim] = static_cast<int64_t>(std::exchange(stride, stride * shape[dim]));
  }
  return strided(type, std::move(shape), std::move(strides), data);
}

Array Array::strided(ScalarType type, std::vector<int64_t> shape, std::vector<int64_t> strides,
                     std::string_view data) {
  constexpr size_t kMaxDimensions = 8;
  if (shape.size() > kMaxDimensions || shape.size() != strides.size())
    throw Error("an array has a damaged shape, or over {} dimensions", kMaxDimensions);
  if (std::ranges::count(shape, 0) > 0) return {type, {0}, {0}, {}};

  // Floating point cannot overflow here. The count is checked too, since overlapping strides could
  // make a small file claim a huge array.
  double count = 1;
  auto bytes_spanned = static_cast<double>(type.size());
  for (size_t dim = 0; dim < shape.size(); ++dim) {
    count *= static_cast<double>(static_cast<uint64_t>(shape[dim]));
    bytes_spanned += (static_cast<double>(shape[dim]) - 1) *
                     static_cast<double>(static_cast<uint64_t>(strides[dim]));
  }
  if (std::max(bytes_spanned, count * static_cast<double>(type.size())) >
      static_cast<double>(data.size()))
    throw Error("it is too short for its shape {}: is it cut short?", shape);
  for (size_t dim = 0; dim < shape.size(); ++dim) {
    if (shape[dim] == 1) strides[dim] = 0;
  }
  return {type, std::move(shape), std::move(strides), data};
}

ScalarType Array::type_named(std::string_view name) {
  static const std::map<std::string, at::ScalarType, std::less<>> types{
      {"b1", at::kByte},   {"i1", at::kChar}, {"u1", at::kByte},   {"i2", at::kShort},
      {"u2", at::kUInt16}, {"i4", at::kInt},  {"u4", at::kUInt32}, {"i8", at::kLong},
      {"u8", at::kUInt64}, {"f2", at::kHalf}, {"f4", at::kFloat},  {"f8", at::kDouble}};
  const auto entry = types.find(name.substr(name.empty() ? 0 : 1));
  if (entry == types.end())
    throw Error("it holds objects or text ({}): save an array of numbers", excerpt(name));
  return {entry->second, name.front() == '>'};
}

int64_t Array::size() const {
  return std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

Array Array::row(int64_t index) const {
  if (shape.empty() || index < 0 || index >= shape[0]) throw Error("it has no row {}", index);
  return {type,
          {shape.begin() + 1, shape.end()},
          {strides.begin() + 1, strides.end()},
          data.substr(index * strides[0]),
          owner};
}

Tensor Array::values() const {
  Tensor result = at::empty(shape, at::kDouble);
  std::vector<int64_t> index(shape.size());
  int64_t offset = 0;
  for (double& value : elements<double>(result)) {
    value = type.read(&data[offset]);
    // Increment the multi-index, last dimension first.
    for (size_t dim = shape.size(); dim-- > 0;) {
      offset += strides[dim];
      if (++index[dim] < shape[dim]) break;
      offset -= shape[dim] * strides[dim];
      index[dim] = 0;
    }
  }
  return result;
}

}  // namespace pointveil::io
