#include "pointveil/io/colour.h"
#include "pointveil/io/format.h"
#include "pointveil/io/ply/rows.h"
#include "pointveil/io/readers.h"
#include "pointveil/io/scan_file.h"
#include "pointveil/io/stamp.h"

namespace pointveil::io {
namespace {

/// Returns the indices of the vertex's properties that are not lists.
std::vector<size_t> scalars_of(const PlyRows& ply) {
  std::vector<size_t> indices;
  for (size_t index = 0; const PlyProperty& property : ply.vertex().properties) {
    if (!property.length_type) indices.push_back(index);
    ++index;
  }
  return indices;
}

class PlyScan final : public ScanFile {
 public:
  PlyScan(std::shared_ptr<const MappedFile> file, const FieldOptions& options)
      : ScanFile(read_ply(file->bytes(), options), options),
        file_(std::move(file)),
        ply_(file_->bytes()) {
    facts_.is_mesh = std::ranges::any_of(ply_.header().elements, [](const PlyElement& element) {
      return element.name == "face" && element.count > 0;
    });
    if (!column_map_.label) return;
    const std::vector<size_t> stored = scalars_of(ply_);
    if (*column_map_.label >= stored.size())
      throw Error("its colour is computed from f_dc_0 to f_dc_2: choose another --label-field");
    label_ = stored[*column_map_.label];
  }

  void check_writable(const Path& out, std::span<const int64_t> codes) const override {
    is_copy(out) ? check_label_type(codes) : check_convertible(out, codes);
  }

  std::vector<std::string> write(const Path& out, const PointLabels& labelling) const override {
    if (is_copy(out)) {
      write_copy(out, labelling);
      return {};
    }
    std::vector<std::string> warnings = ScanFile::write(out, labelling);
    if (facts_.is_mesh) warnings.emplace_back("it has no place for faces");
    return warnings;
  }

 private:
  static bool is_copy(const Path& out) { return format_of(out).name == "PLY"; }

  void write_copy(const Path& out, const PointLabels& labelling) const {
    BufferedFile file(out);
    const char* copied = file_->bytes().begin();
    const auto copy_up_to = [&](const char* end) { file.write({std::exchange(copied, end), end}); };

    const PlyHeader& header = ply_.header();
    const std::string_view rest(header.format_end, file_->bytes().end());
    const std::string_view line_ending = rest.substr(0, rest.starts_with("\r\n") ? 2 : 1);
    copy_up_to(header.format_end);
    file.write(fmt::format("{}comment {}{}", line_ending, kStampPrefix, labelling.stamp));
    copy_up_to(ply_.vertex().end);
    const auto added = labelling.added_columns(table_, column_map_.label);
    for (const Column& column : added) {
      file.write(fmt::format("{}property {} {}", line_ending,
                             column.type == at::kFloat ? "float" : "int", column.name));
    }

    const bool big_endian = ply_.vertex().properties[0].type.big_endian;
    const auto encode = [&](const ScalarType& type, auto value) {
      return header.binary ? type.bytes_of(value) : fmt::to_string(value);
    };
    const std::string separator = header.binary ? "" : " ";
    size_t point = 0;
    ply_.for_each([&](const PlyElement& element, const PlyRow& row) {
      if (&element != &ply_.vertex()) return;
      const int32_t code = labelling.code_at(point);
      if (label_ && code != kNoCode) {
        copy_up_to(row.bytes[*label_].begin());
        file.write(encode(element.properties[*label_].type, code));
        copied = row.bytes[*label_].end();
      }
      copy_up_to(row.bytes.back().end());
      const auto [confidence, codes, predicted] = labelling.added_values(
          point++, label_ ? std::optional(as_code(row.scalars[*label_])) : std::nullopt);
      file.write(separator + encode({at::kFloat, big_endian}, static_cast<float>(confidence)));
      for (const double value : {codes, predicted})
        file.write(separator + encode({at::kInt, big_endian}, static_cast<int32_t>(value)));
    });
    copy_up_to(file_->bytes().end());
    file.commit();
  }

  std::shared_ptr<const MappedFile> file_;
  PlyRows ply_;
  std::optional<size_t> label_;  ///< An index into the vertex's properties.
};

}  // namespace

Table read_ply(std::string_view bytes, const FieldOptions& /*options*/) {
  const auto ply = std::make_shared<const PlyRows>(bytes);
  Table table{.rows = ply->vertex().count};
  for (const PlyProperty& property : ply->vertex().properties) {
    // ASCII values may have more digits than their declared float type holds.
    const bool is_exact = ply->header().binary || !c10::isFloatingType(property.type.type);
    table.columns.push_back({property.name, is_exact ? property.type.type : at::kDouble});
  }
  for (const std::string& comment : ply->header().comments) {
    if (!comment.starts_with(kStampPrefix)) continue;
    table.stamp = comment.substr(kStampPrefix.size());
    break;  // The latest stamp comes first.
  }
  table.for_each = [ply](const Table::Visitor& visit) {
    ply->for_each([&](const PlyElement& element, const PlyRow& row) {
      if (&element == &ply->vertex()) visit({row.scalars});
    });
  };
  const std::vector<size_t> scalars = scalars_of(*ply);
  return with_splat_colour(scalars.size() == table.columns.size() ? table : table.select(scalars));
}

std::unique_ptr<ScanFile> open_ply_scan(const Path& path, const FieldOptions& options) {
  return std::make_unique<PlyScan>(map_nonempty(path), options);
}

}  // namespace pointveil::io
