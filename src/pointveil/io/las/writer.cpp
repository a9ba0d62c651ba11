// Writes a new LAS 1.4 file from the points of another format.

#include <ctime>
#include <set>

#include "pointveil/core/text.h"
#include "pointveil/io/bytes.h"
#include "pointveil/io/format.h"
#include "pointveil/io/las/compressor.h"
#include "pointveil/io/las/copy.h"
#include "pointveil/io/scalar_type.h"
#include "pointveil/io/stamp.h"
#include "pointveil/io/writers.h"

namespace pointveil::io {
namespace {

constexpr int kMinDecimals = 2, kMaxDecimals = 7;

bool is_finite(const Row& row) {
  return std::isfinite(row.values[0] + row.values[1] + row.values[2]);
}

/// The range of a column's finite values.
struct Range {
  double min = INFINITY, max = -INFINITY;
  bool is_integral = true;
  bool complete = true;

  void include(double value) {
    complete = complete && std::isfinite(value);
    if (!std::isfinite(value)) return;
    min = std::min(min, value);
    max = std::max(max, value);
    is_integral = is_integral && value == std::floor(value);
  }
  bool fits(double limit) const { return is_integral && min >= 0 && max <= limit; }
};

/// Converts the coordinates, which are the first three columns, to the units of the CRS that the
/// file will state. Those of E57 are in metres whatever its CRS says.
Table in_units_of_its_crs(Table table) {
  const std::optional<Crs> stated_crs =
      table.crs && !table.crs->wkt.empty() ? Crs::from_wkt(table.crs->wkt) : std::nullopt;
  if (!stated_crs || !stated_crs->unusable_reason.empty()) return table;
  const double horizontal_factor = table.crs->horizontal / stated_crs->horizontal;
  const Vec3 factors{horizontal_factor, horizontal_factor,
                     table.crs->vertical / stated_crs->vertical};
  if (factors == Vec3{1, 1, 1}) return table;
  table.for_each = [factors, read = table.for_each](const Table::Visitor& visit) {
    std::vector<double> values;
    read([&](const Row& row) {
      values.assign(row.values.begin(), row.values.end());
      for (size_t axis = 0; axis < 3; ++axis) values[axis] *= factors[axis];
      visit({values});
    });
  };
  return table;
}

void put_creation_date(std::string& header) {
  const std::time_t now = std::time(nullptr);
  std::tm today{};
  ::gmtime_r(&now, &today);
  put<uint16_t>(header, las::kCreationDay, today.tm_yday + 1);
  put<uint16_t>(header, las::kCreationYear, today.tm_year + 1900);
}

/// Encodes a table's rows as point records. A first pass chooses the point format, scale and
/// offsets.
class PointEncoder {
 public:
  PointEncoder(const Table& table, size_t label)
      : table_(table),
        column_map_(ColumnMap::of(table, {.ignore_labels = true})),
        label_(label),
        ranges_(table.columns.size()) {
    measure();
    const auto& colour = column_map_.colour;
    format = std::ranges::all_of(colour, &std::optional<size_t>::has_value) ? 7 : 6;
    std::set<std::optional<size_t>> in_standard_fields{0, 1, 2, label};
    // A column that its standard field cannot hold exactly is also kept in the extra bytes.
    const auto is_complete = [&](std::optional<size_t> column_index) {
      return column_index && ranges_[*column_index].complete;
    };
    if (is_complete(column_map_.intensity) && ranges_[*column_map_.intensity].fits(65535))
      in_standard_fields.insert(column_map_.intensity);
    if (keeps_returns_[0]) in_standard_fields.insert(column_map_.return_number);
    if (keeps_returns_[1]) in_standard_fields.insert(column_map_.returns);
    if (format == 7) {
      const double brightest =
          std::max({ranges_[*colour[0]].max, ranges_[*colour[1]].max, ranges_[*colour[2]].max});
      colour_gain_ = brightest > 255                                    ? 1
                     : brightest > 1 || ranges_[*colour[0]].is_integral ? 257
                                                                        : 65535;
      if (std::ranges::all_of(colour, is_complete))
        in_standard_fields.insert(colour.begin(), colour.end());
    }
    time_ = find_column(table, "gps_time");
    in_standard_fields.insert(time_);
    for (size_t i = 0; i < table.columns.size(); ++i) {
      if (!in_standard_fields.contains(i)) extra_.push_back(i);
    }
    point_size = standard_size();
    for (const size_t i : extra_) point_size += c10::elementSize(table.columns[i].type);
  }

  size_t standard_size() const { return format == 7 ? 36 : 30; }

  std::string front(bool compress) const {
    std::vector<std::string> records{las::new_record("LASF_Spec", 4, descriptors())};
    if (table_.crs && !table_.crs->wkt.empty())
      records.push_back(las::new_record("LASF_Projection", 2112, table_.crs->wkt1() + '\0'));
    if (compress)
      records.push_back(las::laszip_record(format, point_size, point_size - standard_size()));
    std::string bytes = las::new_header(format, point_size, compress, records);
    bytes.replace(las::kSystemIdentifier, 5, "OTHER")
        .replace(las::kGeneratingSoftware, 9, "pointveil");
    put_creation_date(bytes);
    put<uint16_t>(bytes, las::kGlobalEncoding,
                  las::kCrsIsWkt | (has_week_times() ? 0 : las::kStandardGpsTime));
    put<uint64_t>(bytes, las::kPointCount, table_.rows);
    for (size_t axis = 0; axis < 3; ++axis) {
      const auto stored = [&](double value) {
        return quantise(value, axis) * scale_ + offsets_[axis];
      };
      put(bytes, las::kScales + 8 * axis, scale_);
      put(bytes, las::kOffsets + 8 * axis, offsets_[axis]);
      put(bytes, las::kExtent + 16 * axis, stored(ranges_[axis].max));
      put(bytes, las::kExtent + 16 * axis + 8, stored(ranges_[axis].min));
    }
    for (size_t i = 1; i < by_return_.size(); ++i)
      put(bytes, las::kPointCount + 8 * i, by_return_[i]);
    return bytes;
  }

  /// LAS has no NaN, so a non-finite point is put at the minimum corner and flagged as withheld.
  std::string record_of(const Row& row) const {
    std::string record(standard_size(), '\0');
    for (size_t axis = 0; axis < 3; ++axis)
      put(record, 4 * axis, quantise(is_finite(row) ? row.values[axis] : ranges_[axis].min, axis));
    put(record, 12, intensity_of(row));
    const auto [number, returns] = returns_of(row);
    put<uint8_t>(record, 14, number | returns << 4);
    put<uint8_t>(record, 15, is_finite(row) ? 0 : 4);
    if (row.values[label_] > 255)
      throw Error("it has the class {}, and LAS holds codes up to 255", row.values[label_]);
    put(record, 16, static_cast<uint8_t>(std::max(0.0, row.values[label_])));
    if (time_) put(record, 22, row.values[*time_]);
    for (size_t i = 0; i < 3 && format == 7; ++i)
      put(record, 30 + 2 * i, in_16_bits(row.values[*column_map_.colour[i]] * colour_gain_));
    for (const size_t i : extra_)
      record += ScalarType{table_.columns[i].type}.bytes_of(row.values[i]);
    return record;
  }

  int format = 6;
  size_t point_size = 0;

 private:
  /// The scale is the coarsest power of ten that keeps every digit, or else the finest that fits.
  void measure() {
    int decimals = kMinDecimals;
    table_.for_each([&](const Row& row) {
      for (size_t i = is_finite(row) ? 0 : 3; i < ranges_.size(); ++i)
        ranges_[i].include(row.values[i]);
      const std::array<int, 2> returns = returns_of(row);
      ++by_return_.at(returns[0]);
      for (size_t i = 0;
           const auto& column_index : {column_map_.return_number, column_map_.returns}) {
        keeps_returns_[i] =
            keeps_returns_[i] && column_index && row.values[*column_index] == returns[i];
        ++i;
      }
      for (size_t axis = 0; axis < 3 && decimals < kMaxDecimals && is_finite(row); ++axis) {
        const auto is_exact = [&] {
          return std::abs(std::remainder(row.values[axis], std::pow(10, -decimals))) < 1e-8;
        };
        while (decimals < kMaxDecimals && !is_exact()) ++decimals;
      }
    });
    double half_extent = 0;
    for (size_t axis = 0; axis < 3; ++axis) {
      Range& range = ranges_[axis];
      if (range.min > range.max) range.include(0);
      offsets_[axis] = std::round(range.min / 2 + range.max / 2);
      half_extent = std::max({half_extent, range.max - offsets_[axis], offsets_[axis] - range.min});
    }
    while (decimals > 0 && half_extent * std::pow(10, decimals) > 2e9) --decimals;
    if (half_extent > 2e9) throw Error("its points lie too far apart for LAS: write PLY");
    scale_ = 1 / std::pow(10, decimals);
  }

  int32_t quantise(double value, size_t axis) const {
    return static_cast<int32_t>(std::lround((value - offsets_[axis]) / scale_));
  }

  static uint16_t in_16_bits(double value) {
    return value > 0 ? static_cast<uint16_t>(std::min(std::round(value), 65535.0)) : 0;
  }

  /// Returns the return number and the number of returns, with 1 <= number <= returns <= 15.
  std::array<int, 2> returns_of(const Row& row) const {
    const auto count = [&](std::optional<size_t> column_index) {
      return column_index ? std::clamp<int>(in_16_bits(row.values[*column_index]), 1, 15) : 1;
    };
    const int number = count(column_map_.return_number);
    return {number, std::max(number, count(column_map_.returns))};
  }

  /// Whether its times are seconds of a GPS week, rather than adjusted standard GPS time.
  bool has_week_times() const {
    constexpr double kSecondsInWeek = 7 * 24 * 3600;
    if (!time_) return false;
    const Range& range = ranges_[*time_];
    return range.min >= 0 && range.max > 0 && range.max <= kSecondsInWeek;
  }

  /// Intensities that are not 16-bit integers are rescaled to that range. The extra bytes keep
  /// them.
  uint16_t intensity_of(const Row& row) const {
    if (!column_map_.intensity) return 0;
    const double value = row.values[*column_map_.intensity];
    const Range& range = ranges_[*column_map_.intensity];
    return in_16_bits(range.fits(65535) ? value
                                        : (value - range.min) / (range.max - range.min) * 65535);
  }

  std::string descriptors() const {
    static const std::set<std::string> standard{"intensity",
                                                "returnnumber",
                                                "numberofreturns",
                                                "classification",
                                                "classificationflags",
                                                "synthetic",
                                                "keypoint",
                                                "withheld",
                                                "overlap",
                                                "scannerchannel",
                                                "userdata",
                                                "scanangle",
                                                "pointsourceid",
                                                "scandirectionflag",
                                                "edgeofflightline",
                                                "gpstime",
                                                "red",
                                                "green",
                                                "blue",
                                                "x",
                                                "y",
                                                "z"};
    std::string bytes;
    for (const size_t i : extra_) {
      const Column& column = table_.columns[i];
      const auto& types = las::ExtraField::kTypes;
      const auto type = std::ranges::find(types, column.type) - types.begin() + 1;
      const std::string name =
          (standard.contains(normalised_name(column.name)) ? "source_" : "") + column.name;
      bytes += las::descriptor_of(
          {name.substr(0, 32),
           column.name.starts_with("confidence") ? std::string(kStampPrefix) + table_.stamp : "",
           static_cast<las::ExtraField::Type>(type), c10::elementSize(column.type)});
    }
    return bytes;
  }

  const Table& table_;
  ColumnMap column_map_;
  size_t label_;
  std::vector<Range> ranges_;
  std::optional<size_t> time_;
  std::vector<size_t> extra_;
  std::array<uint64_t, 16> by_return_{};
  std::array<bool, 2> keeps_returns_{true, true};  ///< `returns_of` gives every value unchanged
  double scale_ = 1;
  Vec3 offsets_{};
  double colour_gain_ = 1;
};

}  // namespace

void write_las(const Table& source, const Path& out, const WriteOptions& options) {
  constexpr size_t kBufferSize = 1 << 20;
  const bool compress = extension_of(out) == ".laz";
  const Table table = in_units_of_its_crs(source);
  const PointEncoder encoder(table, options.label_column);
  const std::string front = encoder.front(compress);
  AtomicFile file(out);
  file.write(front);
  std::optional<las::Compressor> compressor;
  if (compress) {
    compressor.emplace(file, front.size(), encoder.format, encoder.point_size,
                       encoder.point_size - encoder.standard_size());
  }
  std::string records;
  const auto flush = [&] {
    compressor ? compressor->add(records) : file.write(records);
    records.clear();
  };
  table.for_each([&](const Row& row) {
    records += encoder.record_of(row);
    if (records.size() >= kBufferSize) flush();
  });
  flush();
  if (compressor) compressor->finish();
  file.commit(options.before_commit);
}

}  // namespace pointveil::io
