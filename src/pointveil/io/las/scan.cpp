#include "pointveil/io/bytes.h"
#include "pointveil/io/format.h"
#include "pointveil/io/geo_keys.h"
#include "pointveil/io/las/copy.h"
#include "pointveil/io/las/fields.h"
#include "pointveil/io/las/points.h"
#include "pointveil/io/readers.h"
#include "pointveil/io/scan_file.h"
#include "pointveil/io/stamp.h"

namespace pointveil::io {
namespace {

using las::ExtraField;
using las::Record;

/// The labels are the classification, unless the user or the model's training names another field.
FieldOptions with_label_field(const Table& table, const FieldOptions& options) {
  if (!options.ignore_labels &&
      (!options.label_field.empty() || find_column(table, options.trained_label_field))) {
    return options;
  }
  return {.label_field = "classification",
          .ground_truth = options.ground_truth && !options.ignore_labels};
}

class LasScan final : public ScanFile {
 public:
  LasScan(std::shared_ptr<const MappedFile> file, const Table& table, const FieldOptions& options)
      : ScanFile(table, with_label_field(table, options)),
        file_(std::move(file)),
        las_(file_->bytes()),
        label_(las::point_fields(las_).at(column_map_.label.value())),
        labels_are_classification_(table_.columns[*column_map_.label].name == "classification") {
    if (*column_map_.label < 3)
      throw Error("its coordinate {} cannot be the labels: change --label-field", label_.name);
    facts_.asprs_codes = labels_are_classification_;
    facts_.has_key_points = labels_are_classification_ && las_.is_legacy();
    read_crs();
    table_.crs = facts_.crs;
  }

  /// Decodes the records directly, which is several times as fast as reading the table.
  void read_with_columns(ColumnList columns, const VisitorWithValues& visit) const override {
    if (!history_.empty()) {
      ScanFile::read_with_columns(columns, visit);
      return;
    }
    const std::vector<las::PointField> fields = las::point_fields(las_);
    std::vector<ScanPoint> points;
    std::vector<float> values;
    las::for_each_block(las_, [&](std::string_view block) {
      points.resize(block.size() / las_.point_size);
      values.clear();
      for (size_t i = 0; i < points.size(); ++i) {
        const std::string_view record = block.substr(i * las_.point_size);
        points[i] = decoded(record);
        for (const std::optional<size_t>& column : columns)
          values.push_back(column ? static_cast<float>(fields[*column].read(record.data())) : NAN);
      }
      visit(points, values);
    });
  }

  void check_writable(const Path& out, std::span<const int64_t> codes) const override {
    if (!is_las(out)) {
      check_convertible(out, codes);
      return;
    }
    for (const int64_t code : codes) check_code_fits(code);
    las::check_copy(las_, copy_options(out, ""));
  }

  std::vector<std::string> write(const Path& out, const PointLabels& labelling) const override {
    if (!is_las(out)) return ScanFile::write(out, labelling);
    const las::CopyOptions options = copy_options(out, labelling.stamp);
    const auto edit = [&](uint64_t row, std::span<char> point) {
      const auto [confidence, original, predicted] =
          labelling.added_values(row, code_in(point.data()));
      char* added = &point[las_.point_size];
      const auto put = [&](auto value, size_t size) {
        std::memcpy(std::exchange(added, added + size), &value, size);
      };
      put(static_cast<float>(confidence), sizeof(float));
      put(static_cast<int32_t>(original), options.fields[1].size);
      // An unsigned byte cannot hold -1, and ASPRS code 0 means "never classified".
      put(static_cast<int32_t>(labels_are_classification_ ? std::max(0., predicted) : predicted),
          options.fields[2].size);
      if (labelling.codes[row] != kNoCode) label_.write(point.data(), labelling.codes[row]);
    };
    las::write_copy(las_, out, options, edit);
    if (!las::has_waveforms(las_.format) || !las_.has(las::kExternalWaveforms)) return {};
    return {"its waveforms stay in the .wdp or .wdz file beside the input: copy that to this name"};
  }

 private:
  las::CopyOptions copy_options(const Path& out, const std::string& stamp) const {
    const auto [confidence, original, predicted] =
        PointLabels().added_columns(table_, column_map_.label);
    const auto code_field = [&](const Column& column, const char* description) -> las::NewField {
      if (labels_are_classification_) return {column.name, description, ExtraField::kUint8, 1};
      return {column.name, description, ExtraField::kInt32, 4};
    };
    return {
        .compress = extension_of(out) == ".laz",
        .fields = {{confidence.name, std::string(kStampPrefix) + stamp, ExtraField::kFloat32, 4},
                   code_field(original, "before labelling"),
                   code_field(predicted, "as the model wrote it")},
        .edited_at = label_.at};
  }

  void check_code_fits(int64_t code) const {
    std::string record(las_.point_size, '\0');
    label_.write(record.data(), static_cast<double>(code));
    if (label_.read(record.data()) == static_cast<double>(code)) return;
    if (!labels_are_classification_) {
      throw Error(
          "the model has the class {}, which its field '{}' cannot hold: choose another with "
          "--label-field, or write PLY or CSV",
          code, label_.name);
    }
    throw Error("the model has the class {}, and point format {} holds codes up to {}{}", code,
                las_.format, las_.max_class(),
                code <= 255 ? ": convert the file to LAS 1.4, point format 6 or above" : "");
  }

  int32_t code_in(const char* record) const {
    if (!labels_are_classification_) return as_code(label_.read(record));
    return static_cast<uint8_t>(record[las_.class_at()]) & las_.max_class();
  }

  /// The header says whether the WKT or the GeoTIFF keys define the CRS. The other is a fallback.
  void read_crs() {
    const auto record = [&](uint16_t id) {
      const Record* match =
          las_.find([&](const Record& r) { return r.user == "LASF_Projection" && r.id == id; });
      return match == nullptr ? std::string_view() : match->data;
    };
    const std::string_view wkt = record(2112);
    const GeoKeys keys(record(34735), record(34736), record(34737));
    const auto from_wkt = [&] { return wkt.empty() ? std::nullopt : Crs::from_wkt(wkt); };
    const bool prefers_wkt = las_.has(las::kCrsIsWkt);
    facts_.crs = prefers_wkt ? from_wkt() : Crs::from_geo_keys(keys);
    if (!facts_.crs) facts_.crs = prefers_wkt ? Crs::from_geo_keys(keys) : from_wkt();
    facts_.unreadable_crs =
        !facts_.crs && (wkt.find('[') != std::string_view::npos || Crs::hints_at_other_unit(keys));
  }

  ScanPoint decoded(std::string_view record) const {
    ScanPoint point{.intensity = static_cast<float>(get<uint16_t>(record, 12)),
                    .code = code_in(record.data())};
    for (size_t axis = 0; axis < 3; ++axis) {
      point.xyz[axis] = get<int32_t>(record, 4 * axis) * las_.scales[axis] + las_.offsets[axis];
    }
    const int bits = las_.is_legacy() ? 3 : 4;
    point.return_number = get<uint8_t>(record, 14) & ((1 << bits) - 1);
    point.returns = (get<uint8_t>(record, 14) >> bits) & ((1 << bits) - 1);
    point.withheld = (get<uint8_t>(record, 15) & (las_.is_legacy() ? 0x80 : 0x04)) != 0;
    if (const auto at = las_.colour_at()) {
      for (size_t i = 0; i < 3; ++i) point.colour[i] = get<uint16_t>(record, *at + 2 * i);
    }
    return point;
  }

  std::shared_ptr<const MappedFile> file_;
  las::Layout las_;
  las::PointField label_;
  bool labels_are_classification_;
};

}  // namespace

std::unique_ptr<ScanFile> open_las_scan(const Path& path, const FieldOptions& options) {
  const auto file = map_nonempty(path);
  return std::make_unique<LasScan>(file, read_las(file->bytes(), options), options);
}

}  // namespace pointveil::io
