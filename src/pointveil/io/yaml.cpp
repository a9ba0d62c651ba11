#include "pointveil/io/yaml.h"

#include <yaml-cpp/yaml.h>

#include <cmath>
#include <regex>

#include "pointveil/core/error.h"
#include "pointveil/core/text.h"

namespace pointveil {
namespace {

// Settings are small. The limits on values and depth stop aliases that expand without end.
constexpr size_t kMaxBytes = 1 << 20;
constexpr int64_t kMaxValues = 100'000;
constexpr int64_t kMaxDepth = 16;

Json plain_scalar(const std::string& text) {
  const std::string digits = text.substr(text.starts_with('+') ? 1 : 0);
  if (const auto integer = number_in<int64_t>(digits)) return *integer;
  if (const auto number = number_in<double>(digits); number && std::isfinite(*number))
    return *number;
  const std::string lower = lower_case(text);
  return lower == "true" || lower == "false" ? Json(lower == "true") : Json(text);
}

Json yaml_to_json(const YAML::Node& node, int64_t depth, int64_t& values) {
  if (depth > kMaxDepth || ++values > kMaxValues) throw Error("it is too large for settings");
  if (node.IsScalar()) return node.Tag() == "?" ? plain_scalar(node.Scalar()) : Json(node.Scalar());
  Json result = node.IsSequence() ? Json::array() : node.IsMap() ? Json::object() : Json();
  for (const auto& child : node) {
    if (node.IsSequence()) {
      result.push_back(yaml_to_json(child, depth + 1, values));
    } else if (const auto key = child.first.as<std::string>(); result.contains(key)) {
      throw Error("line {}: {} is set twice", child.first.Mark().line + 1, excerpt(key));
    } else {
      result[key] = yaml_to_json(child.second, depth + 1, values);
    }
  }
  return result;
}

void emit(const Json& value, YAML::Emitter& out) {
  if (value.is_object()) {
    out << YAML::BeginMap;
    for (const auto& entry : value.items()) emit(entry.value(), out << entry.key());
    out << YAML::EndMap;
  } else if (value.is_array()) {
    out << YAML::Flow << YAML::BeginSeq;
    for (const Json& element : value) emit(element, out);
    out << YAML::EndSeq;
  } else if (value.is_string()) {
    const auto text = value.get<std::string>();
    if (!plain_scalar(text).is_string()) out << YAML::DoubleQuoted;
    out << text;
  } else if (value.is_null()) {
    out << YAML::Null;
  } else {
    // YAML 1.1, which PyYAML follows, reads "1e-06" as text and "1.0e-06" as a number.
    static const std::regex bare_exponent(R"(^(-?\d+)e)");
    out << std::regex_replace(value.dump(), bare_exponent, "$1.0e");
  }
}

}  // namespace

Json parse_yaml(std::string_view text) {
  if (text.size() > kMaxBytes) throw Error("it is too large for settings");
  try {
    int64_t values = 0;
    std::vector<YAML::Node> documents = YAML::LoadAll(std::string(text));
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.size() > 1) {
      throw Error("line {} is in a second YAML document: remove the '---' before it",
                  documents[1].Mark().line + 1);
    }
    return documents.empty() ? Json() : yaml_to_json(documents[0], 0, values);
  } catch (const YAML::Exception& cause) {
    throw Error("line {} is not valid YAML: {}", cause.mark.line + 1, cause.msg);
  }
}

std::string to_yaml(const Json& value) {
  YAML::Emitter out;
  emit(value, out);
  return std::string(out.c_str()) + '\n';
}

}  // namespace pointveil
