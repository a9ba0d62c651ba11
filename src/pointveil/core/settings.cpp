#include "pointveil/core/settings.h"

#include <algorithm>

#include "pointveil/core/error.h"
#include "pointveil/core/text.h"

namespace pointveil {
namespace {

bool whole_number_within(const Json& value, int64_t low, int64_t high) {
  return value.is_number_integer() && value >= low && value <= high;
}

}  // namespace

Settings::Settings(Json& values, std::string section, std::vector<SettingDeclaration>* declarations)
    : values_(values), section_(std::move(section)), declarations_(declarations) {
  if (values_.is_null()) values_ = Json::object();
  if (!values_.is_object()) {
    throw UsageError("{} must hold keys with values, but is {}", section_, to_text(values_));
  }
}

template <typename Value, typename Bound>
void Settings::record(const std::string& key, const char* type, const Value& fallback,
                      std::string_view help, Bound low, Bound high) {
  if (declarations_ == nullptr) return;
  declarations_->push_back({key, type, fallback, low, high, std::string(help)});
}

void Settings::read(const std::string& key, int64_t& value, int64_t low, int64_t high,
                    std::string_view help) {
  record(key, "integer", value, help, low, high);
  const Json& given = resolve(key, value);
  require(whole_number_within(given, low, high), key,
          fmt::format("be a whole number from {} to {}", low, high));
  value = given;
}

void Settings::read(const std::string& key, double& value, double low, double high,
                    std::string_view help) {
  record(key, "number", value, help, low, high);
  const Json& given = resolve(key, value);
  require(given.is_number() && given >= low && given <= high, key,
          fmt::format("be a number from {} to {}", low, high));
  value = given;
}

void Settings::read(const std::string& key, std::vector<int64_t>& values, int64_t low, int64_t high,
                    std::string_view help) {
  record(key, "list of integers", values, help, low, high);
  const Json& given = resolve(key, values);
  const auto fits = [&](const Json& value) { return whole_number_within(value, low, high); };
  require(given.is_array() && (values.empty() || !given.empty()) &&
              std::all_of(given.begin(), given.end(), fits),
          key,
          fmt::format("be a list of whole numbers from {} to {}, such as [{}]", low, high,
                      fmt::join(values.empty() ? std::vector{low} : values, ",")));
  given.get_to(values);
}

void Settings::read(const std::string& key, std::vector<double>& values, double low, double high,
                    std::string_view help) {
  record(key, "list of numbers", values, help, low, high);
  const Json& given = resolve(key, values);
  const auto fits = [&](const Json& value) {
    return value.is_number() && value >= low && value <= high;
  };
  require(given.is_array() && (values.empty() || !given.empty()) &&
              std::all_of(given.begin(), given.end(), fits),
          key, fmt::format("be a list of numbers from {} to {}", low, high));
  given.get_to(values);
}

void Settings::read(const std::string& key, bool& value, std::string_view help) {
  record(key, "boolean", value, help);
  const Json& given = resolve(key, value);
  require(given.is_boolean(), key, "be true or false");
  value = given;
}

void Settings::read(const std::string& key, std::string& value, std::string_view help) {
  record(key, "string", value, help);
  const Json& given = resolve(key, value);
  require(given.is_string(), key, fmt::format("be a text, such as {:?}", value));
  given.get_to(value);
}

void Settings::require(bool holds, const std::string& key, std::string_view expectation) const {
  if (holds) return;
  throw UsageError("{}.{} must {}, but is {}", section_, key, expectation,
                   to_text(values_.at(key)));
}

const Json& Settings::resolve(const std::string& key, Json fallback) {
  if (!values_.contains(key)) values_[key] = std::move(fallback);
  return read_[key] = values_[key];
}

void Settings::refuse_unread_keys() const {
  std::vector<std::string> known;
  for (const auto& entry : read_.items()) known.push_back(section_ + "." + entry.key());
  for (const auto& entry : values_.items()) {
    if (read_.contains(entry.key())) continue;
    const std::string key = section_ + "." + entry.key();
    throw UsageError("unknown setting '{}': {}", key, suggest(key, known));
  }
}

}  // namespace pointveil
