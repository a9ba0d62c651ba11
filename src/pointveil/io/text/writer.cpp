#include "pointveil/io/text/csv.h"
#include "pointveil/io/text/scanner.h"
#include "pointveil/io/writers.h"

namespace pointveil::io {
namespace {

/// A number keeps its original text, so that "007" and long serial numbers are preserved.
std::string format_cell(const Column& column, double value, std::string_view cell, char separator) {
  if (parse_number(cell)) {
    std::string number(cell);
    std::ranges::replace(number, ',', '.');
    return number;
  }
  if (column.is_text() && !cell.empty()) return csv_cell(cell, separator);
  if (std::isnan(value)) return separator == ' ' || !column.is_text() ? "nan" : "";
  if (column.type == at::kFloat) return fmt::to_string(static_cast<float>(value));
  return fmt::to_string(value);
}

void write_delimited(const Table& table, const Path& out, const WriteOptions& options,
                     char separator) {
  BufferedFile file(out);
  const auto end_cell = [&](size_t i) {
    file.write(i + 1 == table.columns.size() ? "\n" : std::string_view(&separator, 1));
  };
  for (size_t i = 0; i < table.columns.size(); ++i) {
    file.write(csv_cell(table.columns[i].name, separator));
    end_cell(i);
  }
  table.for_each([&](const Row& row) {
    for (size_t i = 0; i < table.columns.size(); ++i) {
      const std::string_view cell = i < row.cells.size() ? row.cells[i] : std::string_view();
      file.write(format_cell(table.columns[i], row.values[i], cell, separator));
      end_cell(i);
    }
  });
  file.commit(options.before_commit);
}

}  // namespace

void write_csv(const Table& table, const Path& out, const WriteOptions& options) {
  write_delimited(table, out, options, ',');
}

void write_xyz(const Table& table, const Path& out, const WriteOptions& options) {
  write_delimited(table, out, options, ' ');
}

}  // namespace pointveil::io
