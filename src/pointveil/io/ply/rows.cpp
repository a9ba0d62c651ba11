#include "pointveil/io/ply/rows.h"

#include <cmath>

#include "pointveil/io/table.h"

namespace pointveil::io {
namespace {

/// The values of a text file, one row to a line.
class TextValues {
 public:
  explicit TextValues(const TextScanner& text) : text_(text) {}

  void begin_row() { text_.expect_line("the last row that its header counts"); }
  double next(const ScalarType& /*type*/, std::string_view& bytes) {
    bytes = text_.word();
    return text_.number_in(bytes);
  }
  void end_row() {
    if (text_.has_word()) text_.fail("it has more numbers than the header has properties");
  }
  void end() {
    if (text_.next_line() && parse_number(text_.word())) {
      text_.fail("there are more rows than the header counts");
    }
  }

 private:
  TextScanner text_;
};

class BinaryValues {
 public:
  /// `bytes` begins with the ending of the header's last line.
  BinaryValues(std::string_view bytes, bool crlf)
      : bytes_(bytes.substr(std::min<size_t>(bytes.size(), crlf ? 2 : 1))) {}

  void begin_row() {}
  double next(const ScalarType& type, std::string_view& bytes) {
    if (bytes_.size() < type.size()) {
      throw Error("it ends before the last row that its header counts: is it cut short?");
    }
    bytes = bytes_.substr(0, type.size());
    bytes_.remove_prefix(type.size());
    return type.read(bytes.begin());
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
  throw Error("a list holds {} where a length or a vertex index belongs", value);
}

template <typename Values>
void read_row(const PlyElement& element, Values& values, PlyRow& row) {
  values.begin_row();
  row.corners.clear();
  for (size_t index = 0; index < row.scalars.size(); ++index) {
    const PlyProperty& property = element.properties[index];
    std::string_view& bytes = row.bytes[index];
    if (!property.length_type) {
      row.scalars[index] = values.next(property.type, bytes);
      continue;
    }
    const bool has_vertex_indices =
        element.name == "face" && property.name.starts_with("vertex_ind");
    for (int64_t remaining = as_index(values.next(*property.length_type, bytes)); remaining > 0;
         --remaining) {
      const double value = values.next(property.type, bytes);
      if (has_vertex_indices) row.corners.push_back(as_index(value));
    }
  }
  values.end_row();
}

template <typename Values, typename Visit>
void read_body(const PlyHeader& header, Values values, const Visit& visit) {
  for (const PlyElement& element : header.elements) {
    const size_t size = element.properties.size();
    PlyRow row{std::vector<double>(size), std::vector<std::string_view>(size), {}};
    for (int64_t i = 0; i < element.count && size > 0; ++i) {
      read_row(element, values, row);
      visit(element, row);
    }
  }
  values.end();
}

/// Finds the element named "vertex", or else the one with x, y and z. DALES names it after its
/// split.
size_t element_of_points(const PlyHeader& header) {
  const bool has_vertex = std::ranges::count(header.elements, "vertex", &PlyElement::name) > 0;
  const auto holds_points = [&](const PlyElement& element) {
    if (has_vertex) return element.name == "vertex";
    return std::ranges::all_of(std::array{"x", "y", "z"}, [&](const char* axis) {
      return std::ranges::count(element.properties, axis, &PlyProperty::name) > 0;
    });
  };
  if (std::ranges::count_if(header.elements, holds_points) != 1)
    throw Error("its header must have one element named vertex, or else one with x, y and z");
  return std::ranges::find_if(header.elements, holds_points) - header.elements.begin();
}

}  // namespace

PlyRows::PlyRows(std::string_view bytes)
    : bytes_(bytes),
      body_(bytes),
      header_(PlyHeader::read(body_)),
      vertex_(element_of_points(header_)) {
  check_limits(vertex().count, vertex().properties.size());
  if (vertex().count > std::ssize(bytes))
    throw Error("it has no room for the {} vertices that its header counts: is it cut short?",
                vertex().count);
  for (size_t axis = 0; const char* name : {"x", "y", "z"}) {
    const std::optional<size_t> index = property_index(name);
    if (!index) throw Error("its vertices have no property named {}", name);
    axes_.at(axis++) = *index;
  }
}

std::optional<size_t> PlyRows::property_index(std::string_view name) const {
  const auto& properties = vertex().properties;
  const auto match = std::ranges::find(properties, name, &PlyProperty::name);
  if (match == properties.end() || match->length_type) return std::nullopt;
  return match - properties.begin();
}

void PlyRows::for_each(const std::function<void(const PlyElement&, const PlyRow&)>& visit) const {
  if (!header_.binary) {
    read_body(header_, TextValues(body_), visit);
    return;
  }
  // After a header whose lines end in CR alone, a first byte of LF is data.
  const std::string_view body = body_.rest_of_text();
  const bool has_line_feeds = bytes_.find('\n') < bytes_.size() - body.size();
  read_body(header_, BinaryValues(body, has_line_feeds && body.starts_with("\r\n")), visit);
}

}  // namespace pointveil::io
