#pragma once

#include "pointveil/io/scan_file.h"
#include "support/support.h"

namespace pointveil::test {

/// float64 [rows, columns].
inline Tensor values_of(const io::Table& table) {
  std::vector<double> values;
  table.for_each([&](const io::Row& row) {
    values.insert(values.end(), row.values.begin(), row.values.end());
  });
  return at::tensor(values).view({table.rows, std::ssize(table.columns)});
}

}  // namespace pointveil::test
