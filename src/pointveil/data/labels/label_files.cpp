#include "pointveil/data/labels/label_files.h"

#include "pointveil/core/text.h"
#include "pointveil/data/containers.h"
#include "pointveil/io/format.h"
#include "pointveil/io/labelling.h"
#include "pointveil/io/text/cells.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::data {
namespace {

/// Reads a text with one label on each line.
class LabelLines {
 public:
  LabelLines(std::string_view text, std::function<int32_t(int32_t)> code_of)
      : lines_(text), code_of_(std::move(code_of)) {}

  /// Returns nothing at the end of the text.
  std::optional<int32_t> next() {
    while (lines_.next()) {
      if (lines_.is_comment()) continue;
      const auto& cells = splitter_.split(lines_.line());
      if (cells.size() == 1 && io::is_missing(cells[0])) return io::kNoCode;
      const auto value = cells.size() == 1 ? io::parse_number(cells[0]) : std::nullopt;
      if (!value) {
        lines_.fail(fmt::format("{} is not a label: each line must be one whole number",
                                excerpt(lines_.line())));
      }
      try {
        return code_of_(io::as_code(*value));
      } catch (const Error& cause) {
        lines_.fail(cause.what());
      }
    }
    return std::nullopt;
  }

 private:
  io::Lines lines_;
  io::Splitter splitter_{io::kWhitespace};
  std::function<int32_t(int32_t)> code_of_;
};

}  // namespace

io::Table with_labels(const io::Table& table, std::vector<int32_t> codes) {
  if (std::ssize(codes) != table.rows)
    throw Error("it has {} points, and there are {} labels for them", table.rows, codes.size());
  const auto shared = std::make_shared<const std::vector<int32_t>>(std::move(codes));
  return table.with({"label", at::kInt},
                    [shared](int64_t row, const io::Row&) { return shared->at(row); });
}

io::Table with_labels_in_text(const io::Table& table, const Path& path,
                              const std::function<int32_t(int32_t)>& code_of) {
  int64_t count = 0;
  const auto file = about(path, [&] {
    auto text = std::make_shared<const MappedFile>(path);
    for (LabelLines labels(text->bytes(), code_of); labels.next();) ++count;
    return text;
  });
  if (count != table.rows) {
    throw Error("it has {} points, and {} has {} labels: give each point a line, with 0 for none",
                table.rows, path.string(), count);
  }
  io::Table result = table;
  result.columns.push_back({"label", at::kInt});
  result.for_each = [table, file, code_of](const io::Table::Visitor& visit) {
    LabelLines labels(file->bytes(), code_of);
    const auto next = [&](int64_t, const io::Row&) { return labels.next().value_or(io::kNoCode); };
    table.with({}, next).for_each(visit);
  };
  return result;
}

std::vector<int32_t> read_codes(const Path& npy) {
  return about(npy, [&] {
    const Tensor values = io::read_array(npy).values();
    return transformed(elements<double>(values), io::as_code);
  });
}

}  // namespace pointveil::data
