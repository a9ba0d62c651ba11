#include "pointveil/core/text.h"
#include "pointveil/io/readers.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::io {
namespace {

/// Reads up to the counts, and returns the names of what follows x, y and z on a vertex's line.
std::vector<std::string> read_keyword(TextScanner& text) {
  text.expect_line("its header");
  const std::string first = lower_case(TextScanner(text).word());
  if (parse_number(first)) return {};  // the keyword is optional

  const size_t length = first.find("off");
  if (length == std::string::npos || first.find_first_not_of("stcn") != length) {
    text.fail(fmt::format("expected OFF, COFF or NOFF, but found {}", excerpt(first)));
  }
  text.skip(length + 3);  // not the whole word: ModelNet writes "OFF4 4 0"
  if (lower_case(text.rest_of_line()).starts_with("binary")) {
    text.fail("binary OFF is not supported: save it as text, or as PLY");
  }
  if (!text.has_word()) text.expect_line("its counts");

  std::vector<std::string> fields;
  if (first.find('n') < length) fields.insert(fields.end(), {"nx", "ny", "nz"});
  if (first.find('c') < length) fields.insert(fields.end(), {"red", "green", "blue"});
  return fields;
}

}  // namespace

Geometry parse_off(std::string_view bytes) {
  TextScanner text(bytes);
  const std::vector<std::string> fields = read_keyword(text);
  const int64_t vertices = text.count();
  const int64_t faces = text.count();
  // A larger count means truncation, found below.
  if (vertices <= std::ssize(bytes)) Geometry::check_size(vertices);

  GeometryBuilder mesh;
  for (int64_t i = 0; i < vertices; ++i) {
    text.expect_line("its last vertex");
    mesh.add_point(text.point());
    for (const std::string& name : fields) {
      if (text.has_word()) mesh.field(name).push_back(text.number());
    }
  }
  std::vector<int64_t> corners;
  for (int64_t i = 0; i < faces; ++i) {
    text.expect_line("its last face");
    corners.clear();
    for (int64_t remaining = text.count(); remaining > 0; --remaining)
      corners.push_back(text.count());
    mesh.add_face(corners);
  }
  if (text.next_line() && parse_number(text.word())) {
    text.fail(fmt::format("there is more than the {} vertices and {} faces that the header counts",
                          vertices, faces));
  }
  return std::move(mesh).finish();
}

}  // namespace pointveil::io
