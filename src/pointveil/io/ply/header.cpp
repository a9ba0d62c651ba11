#include "pointveil/io/ply/header.h"

#include "pointveil/core/text.h"

namespace pointveil::io {
namespace {

ScalarType type_named(const std::string& name, bool big_endian, const TextScanner& text) {
  static const std::map<std::string, at::ScalarType> types{
      {"char", at::kChar},     {"int8", at::kChar},     {"uchar", at::kByte},
      {"uint8", at::kByte},    {"short", at::kShort},   {"int16", at::kShort},
      {"ushort", at::kUInt16}, {"uint16", at::kUInt16}, {"int", at::kInt},
      {"int32", at::kInt},     {"uint", at::kUInt32},   {"uint32", at::kUInt32},
      {"int64", at::kLong},    {"uint64", at::kUInt64}, {"float", at::kFloat},
      {"float32", at::kFloat}, {"double", at::kDouble}, {"float64", at::kDouble}};
  const auto entry = types.find(name);
  if (entry == types.end()) text.fail(fmt::format("{} is not a PLY type", excerpt(name)));
  return {entry->second, big_endian};
}

PlyProperty read_property(TextScanner& text, bool big_endian) {
  PlyProperty property;
  std::string type = lower_case(text.word());
  if (type == "list") {
    property.length_type = type_named(lower_case(text.word()), big_endian, text);
    type = lower_case(text.word());
  }
  property.type = type_named(type, big_endian, text);
  property.name = lower_case(text.rest_of_line());
  return property;
}

}  // namespace

PlyHeader PlyHeader::read(TextScanner& text) {
  text.expect_line("its header");
  if (lower_case(text.word()) != "ply") text.fail("a PLY file starts with the word \"ply\"");
  PlyHeader header;
  std::string format;
  while (true) {
    text.expect_line("\"end_header\"");
    const std::string keyword = lower_case(text.word());
    if (keyword == "end_header") break;
    if (keyword == "format") {
      if (!header.elements.empty()) text.fail("the format comes after an element");
      format = lower_case(text.word());
      header.format_end = text.rest_of_text().begin();
    } else if (keyword == "comment") {
      header.comments.emplace_back(text.rest_of_line());
    } else if (keyword == "element") {
      header.elements.push_back({lower_case(text.word()), text.count(), {}});
    } else if (keyword == "property") {
      if (header.elements.empty()) text.fail("a property comes before any element");
      header.elements.back().properties.push_back(
          read_property(text, format == "binary_big_endian"));
      header.elements.back().end = text.rest_of_text().begin();
    }
  }
  for (const PlyElement& element : header.elements) {
    if (element.count > 0 && element.properties.empty())
      throw Error("its header gives the element {} no property", excerpt(element.name));
  }
  header.binary = format == "binary_little_endian" || format == "binary_big_endian";
  if (!header.binary && format != "ascii") {
    throw Error("its format is {}, not ascii, binary_little_endian or binary_big_endian",
                excerpt(format));
  }
  return header;
}

}  // namespace pointveil::io
