#include <cstring>

#include "pointveil/core/text.h"
#include "pointveil/io/bytes.h"
#include "pointveil/io/readers.h"
#include "pointveil/io/text/scanner.h"

// STL repeats a vertex for each of its faces. Duplicates are kept, as surface sampling allows them.

namespace pointveil::io {
namespace {

constexpr size_t kTitleSize = 80;
constexpr size_t kStlHeaderSize = kTitleSize + sizeof(uint32_t);
constexpr size_t kFaceSize = 50;  // a normal, three corners and two spare bytes

Geometry parse_binary(std::string_view bytes) {
  if (bytes.size() < kStlHeaderSize)
    throw Error("it ends before its header does: is it cut short?");
  const auto faces = get<uint32_t>(bytes, kTitleSize);
  const size_t faces_stored = (bytes.size() - kStlHeaderSize) / kFaceSize;
  if (faces_stored < faces || (faces == 0 && faces_stored > 0)) {
    throw Error("its header counts {} faces, but it holds {}: is it cut short?", faces,
                faces_stored);
  }
  Geometry::check_size(int64_t{faces} * 3);
  const Tensor corners = at::empty({int64_t{faces} * 3, 3}, at::kFloat);
  for (size_t face = 0; face < faces; ++face) {
    std::memcpy(corners.data_ptr<float>() + 9 * face,
                &bytes[kStlHeaderSize + face * kFaceSize + 3 * sizeof(float)], 9 * sizeof(float));
  }
  return Geometry::of(corners.to(at::kDouble), {}, at::arange(corners.size(0)).view({-1, 3}));
}

Geometry parse_text(std::string_view bytes) {
  Geometry::check_size(bytes, "vertex");
  TextScanner text(bytes);
  GeometryBuilder mesh;
  std::vector<int64_t> corners;
  bool closed = false;
  while (text.next_line()) {
    const std::string keyword = lower_case(text.word());
    if (keyword == "vertex") {
      corners.push_back(mesh.points());
      mesh.add_point(text.point());
      closed = false;
    } else if (keyword == "endloop") {
      mesh.add_face(corners);
      corners.clear();
    } else if (keyword == "endsolid" || keyword == "end") {
      closed = corners.empty();
    }
  }
  if (!closed) throw Error("it ends before \"endsolid\": is it cut short, or not STL?");
  return std::move(mesh).finish();
}

}  // namespace

Geometry parse_stl(std::string_view bytes) {
  // A binary file's title may start with "solid" too, but its count or first face has a zero byte.
  const bool binary =
      bytes.substr(0, kStlHeaderSize + kFaceSize).find('\0') != std::string_view::npos;
  return binary && !is_utf16(bytes) ? parse_binary(bytes) : parse_text(bytes);
}

}  // namespace pointveil::io
