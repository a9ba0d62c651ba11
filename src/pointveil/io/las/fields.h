#pragma once

#include "pointveil/io/las/layout.h"

namespace pointveil::io::las {

/// The offset and encoding of one numeric field in a point record.
struct PointField {
  std::string name;
  size_t at;
  at::ScalarType type;
  int first_bit = 0, bits = 0;  ///< These are set for a bit field.
  double scale = 1, offset = 0;
  std::optional<double> no_data;  ///< The stored value that marks a missing one.

  /// Returns a type that holds every result of `read` exactly.
  at::ScalarType value_type() const;

  /// Returns the value with scale and offset applied, or NaN if it is missing.
  double read(const char* record) const;

  /// Stores `value`. One that the field cannot represent reads back as a different value.
  void write(char* record, double value) const;
};

/// Returns all fields of a file's points: x, y and z, the other standard fields, and the extra
/// bytes.
std::vector<PointField> point_fields(const Layout& las);

}  // namespace pointveil::io::las
