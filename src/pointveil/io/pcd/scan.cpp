#include <bit>

#include "pointveil/core/text.h"
#include "pointveil/io/bytes.h"
#include "pointveil/io/format.h"
#include "pointveil/io/pcd/rows.h"
#include "pointveil/io/readers.h"
#include "pointveil/io/scan_file.h"

namespace pointveil::io {
namespace {

/// The cell of a row from which a column's value is read.
struct CellSource {
  size_t cell;
  ScalarType type;
  std::optional<int> shift;  ///< The bit offset of a channel within a packed colour.
};

std::vector<std::pair<Column, CellSource>> columns_of(const PcdRows& pcd) {
  std::vector<std::pair<Column, CellSource>> columns;
  size_t cell = 0;
  for (const auto& [name, type, count] : pcd.fields) {
    const bool is_exact = !pcd.is_text || !c10::isFloatingType(type.type);
    if (lower_case(name).starts_with("rgb") && name.size() <= 4 && type.size() == 4 && count == 1) {
      for (const auto& [channel, shift] : {std::pair("red", 16), {"green", 8}, {"blue", 0}})
        columns.push_back({{channel, at::kByte}, {cell, type, shift}});
    } else if (name != "_") {
      for (int64_t i = 0; i < count; ++i) {
        columns.push_back({{count == 1 ? name : fmt::format("{}_{}", name, i),
                            is_exact ? type.type : at::kDouble},
                           {cell + i, type}});
      }
    }
    cell += count;
  }
  return columns;
}

double value_of(const CellSource& source, std::span<const std::string_view> cells, bool is_text) {
  const std::string_view cell = cells[source.cell];
  const double value = is_text ? parse_number(cell).value_or(NAN) : source.type.read(cell.data());
  if (!source.shift) return value;
  // ASCII files write a packed colour as an integer, or as the float with the same bits.
  const bool is_integer = value == std::floor(value) && std::abs(value) < 0x1p32;
  const uint32_t bits = !is_text     ? get<uint32_t>(cell, 0)
                        : is_integer ? static_cast<uint32_t>(static_cast<int64_t>(value))
                                     : std::bit_cast<uint32_t>(static_cast<float>(value));
  return (bits >> *source.shift) & 0xFF;
}

class PcdScan final : public ScanFile {
 public:
  PcdScan(std::shared_ptr<const MappedFile> file, const FieldOptions& options)
      : ScanFile(read_pcd(file->bytes(), options), options), file_(std::move(file)) {}

  void check_writable(const Path& out, std::span<const int64_t> codes) const override {
    is_copy(out) ? check_label_type(codes) : check_convertible(out, codes);
  }

  std::vector<std::string> write(const Path& out, const PointLabels& labelling) const override {
    if (!is_copy(out)) return ScanFile::write(out, labelling);
    const PcdRows pcd(file_->bytes());
    std::optional<CellSource> label;
    if (column_map_.label) label = columns_of(pcd).at(*column_map_.label).second;
    std::vector<PcdRows::Field> fields = pcd.fields;
    // PCL's label field is unsigned. Ours are signed, because -1 marks a point without a label.
    for (const Column& column : labelling.added_columns(table_, column_map_.label))
      fields.push_back({column.name, {column.type}});

    BufferedFile file(out);
    file.write(pcd.header_with(fields, labelling.stamp));
    const auto encode = [&](const ScalarType& type, auto value) {
      return pcd.is_text ? fmt::to_string(value) : type.bytes_of(value);
    };
    const std::string separator = pcd.is_text ? " " : "";
    size_t point = 0;
    pcd.for_each([&](std::span<const std::string_view> cells) {
      const int32_t code = labelling.code_at(point);
      for (size_t i = 0; i < cells.size(); ++i) {
        const bool changes = label && label->cell == i && code != kNoCode;
        changes ? file.write(encode(label->type, code)) : file.write(cells[i]);
        file.write(separator);
      }
      const auto [confidence, codes, predicted] = labelling.added_values(
          point++,
          label ? std::optional(as_code(value_of(*label, cells, pcd.is_text))) : std::nullopt);
      file.write(encode({at::kFloat}, static_cast<float>(confidence)));
      for (const double value : {codes, predicted})
        file.write(separator + encode({at::kInt}, static_cast<int32_t>(value)));
      if (pcd.is_text) file.write("\n");
    });
    file.commit();
    return {};
  }

 private:
  static bool is_copy(const Path& out) { return format_of(out).name == "PCD"; }

  std::shared_ptr<const MappedFile> file_;
};

}  // namespace

Table read_pcd(std::string_view bytes, const FieldOptions& /*options*/) {
  const auto pcd = std::make_shared<const PcdRows>(bytes);
  Table table{.rows = pcd->points, .stamp = pcd->stamp};
  std::vector<CellSource> sources;
  for (const auto& [column, source] : columns_of(*pcd)) {
    table.columns.push_back(column);
    sources.push_back(source);
  }
  table.for_each = [pcd, sources](const Table::Visitor& visit) {
    std::vector<double> values(sources.size());
    pcd->for_each([&](std::span<const std::string_view> cells) {
      for (size_t i = 0; i < values.size(); ++i)
        values[i] = value_of(sources[i], cells, pcd->is_text);
      visit({values});
    });
  };
  return table;
}

std::unique_ptr<ScanFile> open_pcd_scan(const Path& path, const FieldOptions& options) {
  return std::make_unique<PcdScan>(map_nonempty(path), options);
}

}  // namespace pointveil::io
