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
  std::string name;                   ///< as the file spells it; empty if it has none
  at::ScalarType type = at::kDouble;  ///< that holds its values exactly

  /// In a text file: the first cell that is not a number, as in `line 7 has "oak"`.
  std::string first_word;
  bool has_numbers = true;
  bool is_rounded = false;  ///< it has whole numbers that are too long for float64

  bool is_text() const { return !first_word.empty(); }
};

/// One point. It is valid while it is visited.
struct Row {
  std::span<const double> values;           ///< NaN for what is missing, or a word
  std::span<const std::string_view> cells;  ///< as a text file spells them; none for other files
};

/// The points of a file of any format, as a stream of rows. Readers make one and writers take one,
/// so that any format is written as any other.
struct Table {
  using Visitor = std::function<void(const Row&)>;

  std::vector<Column> columns;
  int64_t rows = 0;
  std::function<void(const Visitor&)> for_each;

  std::optional<Crs> crs;
  bool unclear_unit = false;
  std::string stamp;               ///< of the labelling that wrote it, if one did
  std::vector<std::string> notes;  ///< what was assumed or left unused
  /// Tells the points that LAS marks as withheld.
  std::function<bool(const Row&)> is_withheld;

  std::vector<std::string> names() const;
  bool has(std::string_view name) const;

  /// `name`, with a number after it if a column already has that name in any letter case.
  std::string unused_name(const std::string& name) const;

  /// Keeps `bytes` alive for as long as the rows can be read.
  void hold(std::shared_ptr<const void> bytes);

  /// With only these columns, in this order.
  Table select(const std::vector<size_t>& places) const;

  /// With one more column, whose value is a function of a row's number and its other values.
  Table with(Column column, std::function<double(int64_t, const Row&)> value) const;
};

/// Refuses a file that claims more points or columns than any may have.
void check_limits(int64_t points, size_t columns = 0);

}  // namespace pointveil::io
