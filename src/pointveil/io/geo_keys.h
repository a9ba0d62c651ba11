#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "pointveil/io/bytes.h"

namespace pointveil::io {

/// The GeoTIFF keys of a LAS file, parsed from its three projection VLRs, which must outlive this.
class GeoKeys {
 public:
  enum Key : uint16_t {
    kModel = 1024,
    kGeographic = 2048,
    kProjected = 3072,
    kProjection = 3074,
    kProjectionMethod = 3075,
    kLinearUnit = 3076,
    kLinearUnitSize = 3077,  ///< The size of a user-defined unit, in metres.
    kVerticalSystem = 4096,
    kVerticalUnit = 4099,
  };
  enum Model : uint8_t { kProjectedModel = 1, kGeographicModel = 2, kGeocentricModel = 3 };
  static constexpr int kUserDefined = 32767;

  GeoKeys(std::string_view directory, std::string_view numbers, std::string_view text)
      : text_(text) {
    constexpr int kGeoDoubleParamsTag = 34736;
    // An 8-byte header is followed by 8-byte entries: key, location, count and value.
    for (size_t at = 8; at + 8 <= directory.size(); at += 8) {
      const auto [key, location, count, value] = get<std::array<uint16_t, 4>>(directory, at);
      if (location == 0) codes_[key] = value;
      if (location == kGeoDoubleParamsTag && 8U * (value + 1) <= numbers.size())
        numbers_[key] = get<double>(numbers, 8U * value);
    }
  }

  /// Whether the file has no keys at all.
  bool empty() const { return codes_.empty() && numbers_.empty() && cited_wkt().empty(); }

  /// These return 0 for a key that is absent.
  int code(Key key) const { return codes_.contains(key) ? codes_.at(key) : 0; }
  double number(Key key) const { return numbers_.contains(key) ? numbers_.at(key) : 0; }

  /// Returns the WKT that Esri's programs put into the citation of a user-defined CRS, if any.
  std::string_view cited_wkt() const {
    constexpr std::string_view kPrefix = "ESRI PE String = ";
    const size_t at = text_.find(kPrefix);
    if (at == std::string_view::npos) return {};
    const std::string_view rest = text_.substr(at + kPrefix.size());
    return rest.substr(0, rest.find('|'));
  }

 private:
  std::map<int, int> codes_;
  std::map<int, double> numbers_;
  std::string_view text_;
};

}  // namespace pointveil::io
