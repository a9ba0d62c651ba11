#include "pointveil/io/table.h"

#include "pointveil/core/text.h"

namespace pointveil::io {

std::vector<std::string> Table::names() const {
  std::vector<std::string> result(columns.size());
  std::ranges::transform(columns, result.begin(), &Column::name);
  return result;
}

bool Table::has(std::string_view name) const {
  return std::ranges::any_of(columns, [&](const Column& column) {
    return column.name.size() == name.size() && lower_case(column.name) == lower_case(name);
  });
}

std::string Table::unused_name(const std::string& name) const {
  std::string candidate = name;
  for (int n = 2; has(candidate); ++n) candidate = fmt::format("{}_{}", name, n);
  return candidate;
}

void Table::hold(std::shared_ptr<const void> bytes) {
  for_each = [bytes = std::move(bytes), read = for_each](const Visitor& visit) { read(visit); };
}

Table Table::select(const std::vector<size_t>& indices) const {
  Table selected = *this;
  selected.columns.clear();
  selected.is_withheld = nullptr;
  for (const size_t index : indices) selected.columns.push_back(columns.at(index));
  selected.for_each = [indices, read = for_each](const Visitor& visit) {
    std::vector<double> values(indices.size());
    read([&](const Row& row) {
      for (size_t i = 0; i < indices.size(); ++i) values[i] = row.values[indices[i]];
      visit({values});
    });
  };
  return selected;
}

Table Table::with(Column column, std::function<double(int64_t, const Row&)> value) const {
  Table extended = *this;
  extended.columns.push_back(std::move(column));
  extended.for_each = [value = std::move(value), read = for_each](const Visitor& visit) {
    std::vector<double> values;
    int64_t row_index = 0;
    read([&](const Row& row) {
      values.assign(row.values.begin(), row.values.end());
      values.push_back(value(row_index++, row));
      visit({values, row.cells});
    });
  };
  return extended;
}

void check_limits(int64_t points, size_t columns) {
  if (points < 0 || points > kMaxPoints) {
    throw Error("it claims {} points, and the limit is 4.29 billion: cut it into tiles",
                static_cast<uint64_t>(points));
  }
  if (columns > kMaxColumns)
    throw Error("it has {} columns, and the limit is {}", columns, kMaxColumns);
}

}  // namespace pointveil::io
