#include "table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "terminal.h"

namespace pointveil::app {
namespace {

using Row = std::vector<std::string>;

std::string title_of(std::string key) {
  std::ranges::replace(key, '_', ' ');
  return key;
}

/// Numbers in a list may be map coordinates, so they are not rounded as scores are.
std::string cell(const Json& value, bool in_list = false) {
  if (value.is_null() || (value.is_structured() && value.empty())) return "-";
  if (value.is_boolean()) return value ? "yes" : "no";
  if (value.is_string()) return value;
  if (value.is_number_integer()) return value.dump();
  if (value.is_number()) {
    const double number = value;
    if (in_list) return fmt::format("{:.10g}", number);
    return std::abs(number) >= 1 ? fmt::format("{:.1f}", number) : fmt::format("{:.4g}", number);
  }
  Row parts;
  for (const auto& entry : value.items()) {
    parts.push_back((value.is_object() ? entry.key() + " " : "") + cell(entry.value(), true));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string align_columns(const std::vector<Row>& rows) {
  std::vector<size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    for (size_t i = 0; i + 1 < row.size(); ++i) text += fmt::format("{:<{}}  ", row[i], widths[i]);
    text += row.back() + '\n';
  }
  return text;
}

std::string table(const Json& objects) {
  std::vector<Row> rows(1);
  for (const auto& entry : objects[0].items()) rows[0].push_back(title_of(entry.key()));
  for (const Json& object : objects) {
    rows.emplace_back();
    for (const Json& value : object) rows.back().push_back(cell(value));
  }
  return align_columns(rows);
}

std::string score_text(const Json& value, const Json& deviation) {
  if (value.is_null()) return "-";
  return fmt::format("{:.2f}{}", value.get<double>(),
                     deviation.is_null() ? "" : fmt::format(" +- {:.1f}", deviation.get<double>()));
}

/// Appends the published scores of one row of a paper's table, and ours if there are any.
void append_paper_row(std::span<const Json> cells, std::vector<Row>& lines) {
  const bool quoted = std::ranges::all_of(cells, [](const Json& c) { return c["quoted"] == true; });
  Row published{cells[0]["row"].get<std::string>(), quoted ? "quoted" : "published"};
  Row ours{"", "ours"};
  for (const Json& entry : cells) {
    published.push_back(score_text(entry["published"], entry["published_std"]) +
                        (!quoted && entry["quoted"] == true ? " (quoted)" : ""));
    ours.push_back(score_text(entry["ours"], entry["ours_std"]));
  }
  lines.push_back(published);
  if (std::ranges::any_of(cells, [](const Json& c) { return !c["ours"].is_null(); }))
    lines.push_back(ours);
}

}  // namespace

std::string as_paper_table(const Json& result) {
  const std::vector<Json> cells = result["rows"];
  std::vector<Row> lines{{"", ""}};
  for (const Json& entry : cells) {
    if (std::ranges::count(lines[0], entry["column"].get<std::string>()) == 0)
      lines[0].push_back(entry["column"]);
  }
  const size_t columns = lines[0].size() - 2;
  for (size_t first = 0; columns > 0 && first + columns <= cells.size(); first += columns)
    append_paper_row(std::span(cells).subspan(first, columns), lines);

  std::string text = fmt::format("{}\n\n{}\nProtocol: {}\n", cell(result["title"]),
                                 align_columns(lines), cell(result["protocol"]));
  for (const Json& deviation : result["deviations"])
    text += fmt::format("Deviation: {}\n", cell(deviation));
  Json rest = result;
  for (const char* shown : {"table", "title", "small", "rows", "protocol", "deviations"})
    rest.erase(shown);
  return printable(text) + '\n' + as_text(rest);
}

std::string as_text(const Json& result) {
  std::vector<Row> scalars;
  Row blocks;
  for (const auto& entry : result.items()) {
    const Json& value = entry.value();
    if (entry.key() == "warnings" || entry.key() == "failures" || entry.key() == "bad_files" ||
        entry.key() == "confusion_names")
      continue;
    if (!value.is_array() || value.empty() || value[0].is_primitive()) {
      scalars.push_back({title_of(entry.key()), cell(value)});
    } else if (value[0].is_object()) {
      blocks.push_back(table(value));
    }
  }
  if (!scalars.empty()) blocks.push_back(align_columns(scalars));
  std::string text = fmt::to_string(fmt::join(blocks, "\n"));
  for (const Json& warning : result.value("warnings", Json::array())) {
    text += fmt::format("Warning: {}\n", cell(warning));
  }
  return printable(text);
}

}  // namespace pointveil::app
