#include "pointveil/io/arrays/mat.h"

#include <zlib.h>

#include "pointveil/io/bytes.h"

namespace pointveil::io {
namespace {

constexpr size_t kMatHeaderSize = 128;
constexpr size_t kTagSize = 8;
constexpr uint32_t kMatrix = 14;
constexpr uint32_t kCompressed = 15;

struct Element {
  uint32_t type;
  std::string_view data;
};

Element take_element(std::string_view& bytes) {
  const auto tag = get<uint32_t>(bytes, 0);
  // An element of up to four bytes is stored within its tag.
  const bool is_small = tag >> 16 != 0;
  const Element element = is_small ? Element{tag & 0xFFFF, part(bytes, 4, tag >> 16)}
                                   : Element{tag, part(bytes, kTagSize, get<uint32_t>(bytes, 4))};
  const size_t padded =
      tag == kCompressed ? element.data.size() : (element.data.size() + 7) / 8 * 8;
  bytes.remove_prefix(std::min(bytes.size(), kTagSize + (is_small ? 0 : padded)));
  return element;
}

/// Decompresses an element, whose inner tag gives its size. `total` sums the file's decompressed
/// bytes.
std::string inflate_element(std::string_view compressed, uint64_t& total) {
  std::string bytes(kTagSize, '\0');
  const auto inflate = [&] {
    uLongf size = bytes.size();
    return uncompress(reinterpret_cast<Bytef*>(bytes.data()), &size,
                      reinterpret_cast<const Bytef*>(compressed.data()), compressed.size());
  };
  inflate();
  const uint64_t size = kTagSize + get<uint32_t>(bytes, 4);
  check_unpacked_size(total += size);
  if (size > kBestDeflateRatio * compressed.size()) throw Error("it holds less than it claims");
  bytes.resize(size);
  if (inflate() != Z_OK) throw Error("its compressed data is damaged: is it cut short?");
  return bytes;
}

/// Anything but a 2-D matrix of real numbers is skipped.
void add_matrix(std::string_view bytes, std::shared_ptr<const void> owner, Arrays& arrays) {
  static const std::map<uint32_t, std::string_view> types{{1, "<i1"}, {2, "<u1"}, {3, "<i2"},
                                                          {4, "<u2"}, {5, "<i4"}, {6, "<u4"},
                                                          {7, "<f4"}, {9, "<f8"}};
  constexpr uint32_t kClassAndComplex = 0x8FF;
  const uint32_t kind = get<uint32_t>(take_element(bytes).data, 0) & kClassAndComplex;
  if (kind < 6 || kind > 13) return;  // from double to uint32
  const std::string_view extents = take_element(bytes).data;
  const std::string name(take_element(bytes).data);
  const Element values = take_element(bytes);
  if (extents.size() != 8 || !types.contains(values.type)) return;
  Array& array = arrays[name] = Array::dense(Array::type_named(types.at(values.type)),
                                             {get<uint32_t>(extents, 0), get<uint32_t>(extents, 4)},
                                             values.data, /*column_major=*/true);
  array.owner = std::move(owner);
}

}  // namespace

Arrays parse_mat(std::string_view bytes) {
  if (part(bytes, kMatHeaderSize - 4, 4) != std::string_view("\0\1IM", 4))
    throw Error("it is not a little-endian MATLAB file of version 5 to 7: save it with -v7");
  bytes.remove_prefix(kMatHeaderSize);
  Arrays arrays;
  for (uint64_t total = 0; !bytes.empty();) {
    Element element = take_element(bytes);
    std::shared_ptr<const std::string> owner;
    if (element.type == kCompressed) {
      owner = std::make_shared<const std::string>(inflate_element(element.data, total));
      std::string_view inner = *owner;
      element = take_element(inner);
    }
    if (element.type == kMatrix) add_matrix(element.data, owner, arrays);
  }
  return arrays;
}

}  // namespace pointveil::io
