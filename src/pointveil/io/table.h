#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pointveil/core/error.h"
#include "pointveil/core/tensor.h"
#include "pointveil/io/crs.h"

namespace pointveil::io {

inline constexpr size_t kMaxColumns = 1024;
inline constexpr int64_t kMaxPoints = std::numeric_limits<uint32_t>::max();

struct Column {
  std::string name;                   ///< The name as the file spells it, or empty.
  at::ScalarType type = at::kDouble;  ///< A type that holds its values exactly.

  /// Describes the first non-numeric cell of a text file's column, as in `line 7 has "oak"`.
  std::string first_text_cell;
  bool has_numbers = true;
  bool is_rounded = false;  ///< It has integers that float64 cannot represent exactly.

  bool is_text() const { return !first_text_cell.empty(); }
};

/// The values of one point. The spans are valid only during the visitor's call.
struct Row {
  std::span<const double> values;           ///< A missing or non-numeric value is NaN.
  std::span<const std::string_view> cells;  ///< The original text. It is empty for other formats.
};

/// The points of a file, as a stream of rows with named columns. A file of any format can be read
/// as a table and every writer takes one, so any format can be converted to any writable one.
struct Table {
  using Visitor = std::function<void(const Row&)>;

  std::vector<Column> columns;
  int64_t rows = 0;
  std::function<void(const Visitor&)> for_each;  ///< Each call visits all rows, in file order.

  std::optional<Crs> crs;
  bool unclear_unit = false;  ///< The file suggests a unit other than metres, but not for x and y.
  std::string stamp;          ///< It is set if `predict` wrote the file: see stamp.h.
  std::vector<std::string> notes;  ///< Warnings about what was assumed or left unused.
  /// Whether a LAS point has the withheld flag. It is null for other formats.
  std::function<bool(const Row&)> is_withheld;

  std::vector<std::string> names() const;
  bool has(std::string_view name) const;

  /// Returns `name`, with a numeric suffix if a column already has that name, ignoring case.
  std::string unused_name(const std::string& name) const;

  /// Keeps `bytes` alive for as long as the rows can be read.
  void hold(std::shared_ptr<const void> bytes);

  /// Returns a table with only the columns at `indices`, in that order.
  Table select(const std::vector<size_t>& indices) const;

  /// Returns a table with one more column, computed from each row's index and values.
  Table with(Column column, std::function<double(int64_t, const Row&)> value) const;
};

/// Throws if a file claims more than `kMaxPoints` points or `kMaxColumns` columns.
void check_limits(int64_t points, size_t columns = 0);

}  // namespace pointveil::io
