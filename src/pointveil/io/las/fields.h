#pragma once

#include "pointveil/io/las/layout.h"

namespace pointveil::io::las {

/// Where and how a point record stores one number.
struct PointField {
  std::string name;
  size_t at;
  at::ScalarType type;
  int first_bit = 0, bits = 0;  ///< of a field that is part of a byte
  double scale = 1, offset = 0;
  std::optional<double> no_data;  ///< the stored value that means that there is none

  /// The type that holds every value that `read` gives.
  at::ScalarType value_type() const;

  /// NaN if the value is missing.
  double read(const char* record) const;

  /// A value that the field cannot hold reads back as another.
  void write(char* record, double value) const;
};

/// All the fields of its points: x, y and z, the rest of its point format, and its extra bytes.
std::vector<PointField> point_fields(const Layout& las);

}  // namespace pointveil::io::las
