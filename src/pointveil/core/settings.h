#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pointveil/core/json.h"

namespace pointveil {

/// What one call of `Settings::read` declares.
struct SettingDeclaration {
  std::string key;
  std::string type;  ///< such as "integer" or "list of numbers"
  Json default_value;
  Json low, high;  ///< inclusive bounds; null for a boolean or a string
  std::string help;
};

/// One section of a recipe, from which a component reads its options. The default of each absent
/// key is written into the section, so that reading a recipe also completes it.
class Settings {
 public:
  /// `section` names `values` in messages. If `declarations` is given, each `read` appends to it.
  Settings(Json& values, std::string section,
           std::vector<SettingDeclaration>* declarations = nullptr);

  // Each overload declares one setting. `value` holds its default and receives the recipe's value,
  // and a value of the wrong type or out of bounds is a `UsageError`. Bounds are inclusive and
  // apply to each element of a list. A list may be empty only if its default is. `help` is the
  // setting's entry in docs/settings.md: a sentence or two that give the usual term and the unit.
  void read(const std::string& key, int64_t& value, int64_t low, int64_t high,
            std::string_view help = {});
  void read(const std::string& key, double& value, double low, double high,
            std::string_view help = {});
  void read(const std::string& key, std::vector<int64_t>& values, int64_t low, int64_t high,
            std::string_view help = {});
  void read(const std::string& key, std::vector<double>& values, double low, double high,
            std::string_view help = {});
  void read(const std::string& key, bool& value, std::string_view help = {});
  void read(const std::string& key, std::string& value, std::string_view help = {});

  /// Unless `holds`, throws the `UsageError` "<key> must <expectation>, but is <value>".
  void require(bool holds, const std::string& key, std::string_view expectation) const;

  /// Returns the options that `Options::declare(Settings&)` reads, and refuses any other key.
  template <typename Options>
  Options parse() {
    Options options;
    options.declare(*this);
    refuse_unread_keys();
    return options;
  }

 private:
  const Json& resolve(const std::string& key, Json fallback);
  template <typename Value, typename Bound = std::nullptr_t>
  void record(const std::string& key, const char* type, const Value& fallback,
              std::string_view help, Bound low = {}, Bound high = {});
  void refuse_unread_keys() const;

  Json& values_;
  std::string section_;
  std::vector<SettingDeclaration>* declarations_;
  Json read_ = Json::object();
};

}  // namespace pointveil
