#include "pointveil/io/table.h"

#include "pointveil/core/text.h"

namespace pointveil::io {

std::vector<std::string> Table::names() const {
  std::vector<std::string> all(columns.size());
  std::ranges::transform(columns, all.begin(), &Column::name);
  return all;
}

bool Table::has(std::string_view name) const {
  return std::ranges::any_of(columns, [&](const Column& column) {
    return column.name.size() == name.size() && lower_case(column.name) == lower_case(name);
  });
}

std::string Table::unused_name(const std::string& name) const {
  std::string chosen = name;
  for (int n = 2; has(chosen); ++n) chosen = fmt::format("{}_{}", name, n);
  return chosen;
}

void Table::hold(std::shared_ptr<const void> bytes) {
  for_each = [bytes = std::move(bytes), read = for_each](const Visitor& visit) { read(visit); };
}

Table Table::select(const std::vector<size_t>& places) const {
  Table part = *this;
  part.columns.clear();
  part.is_withheld = nullptr;
  for (const size_t place : places) part.columns.push_back(columns.at(place));
  part.for_each = [places, read = for_each](const Visitor& visit) {
    std::vector<double> values(places.size());
    read([&](const Row& row) {
      for (size_t i = 0; i < places.size(); ++i) values[i] = row.values[places[i]];
      visit({values});
    });
  };
  return part;
}

Table Table::with(Column column, std::function<double(int64_t, const Row&)> value) const {
  Table wider = *this;
  wider.columns.push_back(std::move(column));
  wider.for_each = [value = std::move(value), read = for_each](const Visitor& visit) {
    std::vector<double> values;
    int64_t number = 0;
    read([&](const Row& row) {
      values.assign(row.values.begin(), row.values.end());
      values.push_back(value(number++, row));
      visit({values, row.cells});
    });
  };
  return wider;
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
