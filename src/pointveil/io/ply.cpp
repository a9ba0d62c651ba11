#include <cmath>

#include "pointveil/io/formats.h"
#include "pointveil/io/ply_header.h"

namespace pointveil::io {
namespace {

/// The values of a text file, one row to a line.
class TextValues {
 public:
  explicit TextValues(TextScanner& text) : text_(text) {}

  void begin_row() { text_.expect_line("the last row that its header counts"); }
  double next(const ScalarType& /*type*/) { return text_.number(); }
  void end_row() {
    if (text_.has_word()) text_.fail("it has more numbers than the header has properties");
  }
  void end() {
    if (text_.next_line() && parse_number(text_.word())) {
      text_.fail("there are more rows than the header counts");
    }
  }

 private:
  TextScanner& text_;
};

class BinaryValues {
 public:
  /// `bytes` begins with the ending of the header's last line.
  BinaryValues(std::string_view bytes, bool crlf)
      : bytes_(bytes.substr(std::min<size_t>(bytes.size(), crlf ? 2 : 1))) {}

  void begin_row() {}
  double next(const ScalarType& type) {
    if (bytes_.size() < type.size()) {
      throw Error("it ends before the last row that its header counts: is it cut short?");
    }
    const double value = type.read(bytes_.data());
    bytes_.remove_prefix(type.size());
    return value;
  }
  void end_row() {}
  void end() {}

 private:
  std::string_view bytes_;
};

int64_t as_index(double value) {
  if (value >= 0 && value < 0x1p53 && value == std::floor(value)) {
    return static_cast<int64_t>(value);
  }
  throw Error("a list holds {} where a length or a vertex's number belongs", value);
}

size_t place_of_axis(const PlyElement& vertex, const std::string& axis) {
  const auto found = std::ranges::find(vertex.properties, axis, &PlyProperty::name);
  if (found == vertex.properties.end() || found->length_type) {
    throw Error("its vertices have no property named {}", axis);
  }
  return found - vertex.properties.begin();
}

/// Reads one row: its scalars by place, and the list that names a face's corners.
template <typename Values>
void read_row(const PlyElement& element, Values& values, std::span<double> scalars,
              std::vector<int64_t>& corners) {
  values.begin_row();
  corners.clear();
  for (size_t place = 0; place < scalars.size(); ++place) {
    const PlyProperty& property = element.properties[place];
    if (!property.length_type) {
      scalars[place] = values.next(property.type);
      continue;
    }
    const bool names_corners = element.name == "face" && property.name.starts_with("vertex_ind");
    for (int64_t left = as_index(values.next(*property.length_type)); left > 0; --left) {
      const double value = values.next(property.type);
      if (names_corners) corners.push_back(as_index(value));
    }
  }
  values.end_row();
}

template <typename Values>
void read_vertices(const PlyElement& element, Values& values, GeometryBuilder& mesh) {
  const std::array axes{place_of_axis(element, "x"), place_of_axis(element, "y"),
                        place_of_axis(element, "z")};
  std::vector<std::pair<size_t, std::vector<double>*>> fields;
  for (size_t place = 0; place < element.properties.size(); ++place) {
    const PlyProperty& property = element.properties[place];
    if (!property.length_type && std::ranges::count(axes, place) == 0) {
      fields.emplace_back(place, &mesh.field(property.name));
    }
  }
  std::vector<double> scalars(element.properties.size());
  std::vector<int64_t> unused;
  for (int64_t row = 0; row < element.count; ++row) {
    read_row(element, values, scalars, unused);
    mesh.add_point({scalars[axes[0]], scalars[axes[1]], scalars[axes[2]]});
    for (const auto& [place, field] : fields) field->push_back(scalars[place]);
  }
}

template <typename Values>
Geometry read_body(const PlyHeader& header, Values values) {
  GeometryBuilder mesh;
  for (const PlyElement& element : header.elements) {
    if (element.name == "vertex") {
      read_vertices(element, values, mesh);
      continue;
    }
    if (element.name == "tristrips" && element.count > 0) {
      throw Error("triangle strips are not supported: export it with faces");
    }
    std::vector<double> scalars(element.properties.size());
    std::vector<int64_t> corners;
    for (int64_t row = 0; row < element.count && !scalars.empty(); ++row) {
      read_row(element, values, scalars, corners);
      mesh.add_face(corners);
    }
  }
  values.end();
  return std::move(mesh).finish();
}

}  // namespace

Geometry parse_ply(std::string_view bytes) {
  TextScanner text(bytes);
  const PlyHeader header = PlyHeader::read(text);
  if (std::ranges::count(header.elements, "vertex", &PlyElement::name) != 1) {
    throw Error("its header must have one element named vertex");
  }
  if (!header.binary) return read_body(header, TextValues(text));
  // After a header whose lines end in CR alone, a first byte of LF is data.
  const std::string_view body = text.rest_of_text();
  const bool has_line_feeds = bytes.find('\n') < bytes.size() - body.size();
  return read_body(header, BinaryValues(body, has_line_feeds && body.starts_with("\r\n")));
}

}  // namespace pointveil::io
