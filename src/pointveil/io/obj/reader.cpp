#include <charconv>

#include "pointveil/core/text.h"
#include "pointveil/io/readers.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::io {
namespace {

/// Returns the next word of a statement. A backslash continues the statement on the next line.
std::string_view next_word(TextScanner& text) {
  std::string_view word = text.word();
  while (word == "\\" && text.next_line()) word = text.word();
  return word;
}

void read_vertex(TextScanner& text, GeometryBuilder& mesh) {
  mesh.add_point(text.point());
  std::vector<double> rest;
  while (text.has_word()) rest.push_back(text.number());
  if (rest.size() < 3) return;  // one number is a weight, for curves
  mesh.field("red").push_back(rest[0]);
  mesh.field("green").push_back(rest[1]);
  mesh.field("blue").push_back(rest[2]);
}

/// Corners have the form "vertex/texture/normal". Indices start at 1, and negative ones are
/// relative.
void read_face(TextScanner& text, GeometryBuilder& mesh) {
  std::vector<int64_t> corners;
  for (auto word = next_word(text); !word.empty(); word = next_word(text)) {
    int64_t index = 0;
    const char* const end = std::from_chars(word.begin(), word.end(), index).ptr;
    if (index == 0 || (end != word.end() && *end != '/')) {
      text.fail(fmt::format("{} is not a vertex index, which starts at 1", excerpt(word)));
    }
    corners.push_back(index > 0 ? index - 1 : mesh.points() + index);
  }
  if (corners.size() < 2) text.fail("a face has too few corners: is the file cut short?");
  mesh.add_face(corners);
}

}  // namespace

Geometry parse_obj(std::string_view bytes) {
  Geometry::check_size(bytes, "v");
  TextScanner text(bytes);
  GeometryBuilder mesh;
  while (text.next_line()) {
    const std::string keyword = lower_case(text.word());
    if (keyword == "v") read_vertex(text, mesh);
    if (keyword == "f") read_face(text, mesh);
    if (keyword == "surf") text.fail("free-form surfaces are not supported: export a mesh");
  }
  if (mesh.points() == 0) throw Error("it has no vertex: no line starts with \"v \"");
  return std::move(mesh).finish();
}

}  // namespace pointveil::io
