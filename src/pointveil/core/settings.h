#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pointveil/core/json.h"

namespace pointveil {

/// One section of a recipe, as a component's options read it. A key that is absent gets the
/// option's default written in, so that reading a recipe also resolves it.
class Settings {
 public:
  /// `section` names `values` in messages.
  Settings(Json& values, std::string section);

  // Bounds are inclusive, and apply to each element of a list, which may be empty only if its
  // default is.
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

  /// Unless `holds`, refuses the key: "<key> must <expectation>, but is <value>".
  void require(bool holds, const std::string& key, std::string_view expectation) const;

  /// The options that `Options::declare(Settings&)` reads. Any other key is refused.
  template <typename Options>
  Options parse() {
    Options options;
    options.declare(*this);
    refuse_unread_keys();
    return options;
  }

 private:
  const Json& resolve(const std::string& key, Json fallback);
  void refuse_unread_keys() const;

  Json& values_;
  std::string section_;
  Json read_ = Json::object();
};

}  // namespace pointveil
