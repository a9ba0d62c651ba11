#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "pointveil/io/bytes.h"

namespace pointveil::io {

/// GeoTIFF's keys, from the three records in which LAS keeps them. Those must outlive this.
class GeoKeys {
 public:
  enum Key : uint16_t {
    kModel = 1024,
    kGeographic = 2048,
    kProjected = 3072,
    kProjection = 3074,
    kProjectionMethod = 3075,
    kLinearUnit = 3076,
    kLinearUnitSize = 3077,  ///< in metres, of a user-defined unit
    kVerticalSystem = 4096,
    kVerticalUnit = 4099,
  };
  enum Model : uint8_t { kProjectedModel = 1, kGeographicModel = 2, kGeocentricModel = 3 };
  static constexpr int kUserDefined = 32767;

  GeoKeys(std::string_view directory, std::string_view numbers, std::string_view text)
      : text_(text) {
    constexpr int kInNumbers = 34736;
    // After a header of the same size, each entry is a key, a place, a count and a value.
    for (size_t at = 8; at + 8 <= directory.size(); at += 8) {
      const auto [key, place, count, value] = get<std::array<uint16_t, 4>>(directory, at);
      if (place == 0) codes_[key] = value;
      if (place == kInNumbers && 8U * (value + 1) <= numbers.size())
        numbers_[key] = get<double>(numbers, 8U * value);
    }
  }

  /// Whether the file has no keys at all.
  bool empty() const { return codes_.empty() && numbers_.empty() && cited_wkt().empty(); }

  /// These return 0 for a key that is absent.
  int code(Key key) const { return codes_.contains(key) ? codes_.at(key) : 0; }
  double number(Key key) const { return numbers_.contains(key) ? numbers_.at(key) : 0; }

  /// The WKT that Esri's programs put into a citation for a user-defined system. Empty if none.
  std::string_view cited_wkt() const {
    constexpr std::string_view kLead = "ESRI PE String = ";
    const size_t at = text_.find(kLead);
    if (at == std::string_view::npos) return {};
    const std::string_view rest = text_.substr(at + kLead.size());
    return rest.substr(0, rest.find('|'));
  }

 private:
  std::map<int, int> codes_;
  std::map<int, double> numbers_;
  std::string_view text_;
};

}  // namespace pointveil::io
