// Reads rows of raw floats, as in KITTI's .bin files. The format has no header, so only the values
// can show that a file has other columns or another type.

#include "pointveil/io/arrays/columns.h"
#include "pointveil/io/column_names.h"
#include "pointveil/io/readers.h"

namespace pointveil::io {
namespace {

constexpr int64_t kMaxGuessedColumns = 24;

/// Returns the fraction of rows that satisfy `predicate`, from a sample of about a thousand.
double fraction_of_rows(const Array& rows, const std::function<bool(int64_t)>& predicate) {
  const int64_t step = 1 + rows.shape[0] / 1000;
  double sampled = 0;
  double matches = 0;
  for (int64_t row = 0; row < rows.shape[0]; row += step, ++sampled)
    matches += predicate(row) ? 1 : 0;
  return matches / sampled;
}

/// Bytes of another type give extreme magnitudes. Integers stored as float64, when read as float32,
/// give zero for every other value.
bool has_plausible_coordinates(const Array& rows) {
  const auto is_implausible = [&](int64_t row) {
    return std::ranges::any_of(std::array{0, 1, 2}, [&](int64_t axis) {
      const double size = std::abs(rows.at(row, axis));
      return std::isfinite(size) && (size > 1e8 || (size != 0 && size < 1e-20));
    });
  };
  const auto has_zero_halves = [&](int64_t row) {
    return rows.at(row, 0) == 0 && rows.at(row, 2) == 0 && rows.at(row, 1) != 0;
  };
  return fraction_of_rows(rows, is_implausible) <= 0.02 &&
         fraction_of_rows(rows, has_zero_halves) < 0.9;
}

/// Runs of consecutive values sampled throughout a file, each value replaced by its rank in the
/// sample. Their periodicity reveals the number of columns.
class RankedRuns {
 public:
  /// Each run begins at a multiple of `alignment` values.
  RankedRuns(const Array& values, int64_t alignment) {
    constexpr int64_t kMaxRuns = 128;
    const int64_t length =
        std::min(values.size(), std::max<int64_t>(4 * kMaxGuessedColumns, alignment));
    const int64_t min_step = std::max(length, values.size() / kMaxRuns);
    const int64_t step = (min_step + alignment - 1) / alignment * alignment;
    std::vector<double> sample;
    for (int64_t start = 0; start + length <= values.size(); start += step) {
      for (int64_t i = 0; i < length; ++i) sample.push_back(values.at(start + i));
    }
    const Tensor runs = at::tensor(sample).nan_to_num().view({-1, length});
    ranks_ = at::searchsorted(std::get<0>(runs.flatten().sort()), runs).to(at::kDouble);
  }

  int64_t length() const { return ranks_.size(1); }

  /// Returns the relative difference between two mean distances that is too large to be chance.
  double margin() const { return 0.01 + 4 / std::sqrt(static_cast<double>(ranks_.numel())); }

  /// Returns the mean rank distance between values that are `lag` apart. It is smallest if they are
  /// in the same column, whatever the order of the points.
  double distance_at(int64_t lag) const {
    return (ranks_.slice(1, lag) - ranks_.slice(1, 0, -lag)).abs().mean().item<double>();
  }

  /// The Kolmogorov-Smirnov distance between two columns of rows of `width` values.
  double ks_distance(int64_t first, int64_t second, int64_t width) const {
    const auto sorted = [&](int64_t column) {
      return std::get<0>(ranks_.slice(1, column, length() / width * width, width).flatten().sort());
    };
    const Tensor a = sorted(first);
    const Tensor b = sorted(second);
    const Tensor both = at::cat({a, b});
    return (at::searchsorted(a, both) - at::searchsorted(b, both)).abs().max().item<double>() /
           static_cast<double>(a.numel());
  }

 private:
  Tensor ranks_;  ///< float64 [runs, length]
};

/// Returns a number of columns that explains the values better than `width` does, if there is one.
std::optional<int64_t> likelier_width(const Array& values, int64_t width, bool may_be_wider) {
  const RankedRuns runs(values, 12 * width);
  if (runs.length() < 2 * width) return std::nullopt;
  const double distance_at_width = runs.distance_at(width);
  // Alternating lidar beams can look like rows of twice the width, but their x and y have similar
  // distributions.
  const double max_ks_of_beams = 0.45 + 2 * runs.margin();
  const auto is_likelier = [&](int64_t other, double distance) {
    if (other % width != 0) return distance < distance_at_width * (1 - runs.margin());
    return may_be_wider && other > width && other <= 4 * width &&
           std::min(runs.ks_distance(0, width, other), runs.ks_distance(1, width + 1, other)) >
               max_ks_of_beams;
  };
  std::optional<int64_t> best;
  double min_distance = INFINITY;
  for (int64_t other = 3; other <= std::min(kMaxGuessedColumns, runs.length() / 2); ++other) {
    if (values.size() % other != 0) continue;
    const double distance = runs.distance_at(other);
    if (distance >= min_distance * (1 - runs.margin()) || !is_likelier(other, distance)) continue;
    best = other;
    min_distance = distance;
  }
  return best;
}

/// Whether the fourth column looks like an intensity, rather than a coordinate of the next point.
bool has_plausible_intensity(const Array& values, const Array& rows) {
  if (fraction_of_rows(rows, [&](int64_t row) { return rows.at(row, 3) < 0; }) > 0.02) return false;
  const auto is_unusual = [&](int64_t row) {
    return rows.at(row, 3) > 1 && rows.at(row, 3) != std::floor(rows.at(row, 3));
  };
  if (values.size() % 3 != 0 || rows.shape[0] < 100 || fraction_of_rows(rows, is_unusual) < 0.5)
    return true;
  const RankedRuns runs(values, 12);
  return runs.distance_at(4) < runs.distance_at(3) * (1 - runs.margin());
}

/// `columns` names all columns, or is empty for KITTI's x, y, z and intensity.
Table rows_of_floats(std::string_view bytes, const std::vector<std::string>& columns) {
  FieldOptions named{columns};
  if (columns.empty()) named.columns = {"x", "y", "z", "intensity"};
  const int64_t width = std::ssize(named.columns);
  if (width < 3) throw Error("--columns must name all its columns, with x, y and z among them");
  const auto refusal = [&](std::string_view reason) {
    return Error(
        "it is not rows of {} float32 or float64 numbers, as {}. If it has other columns, name "
        "them all, as in --columns x,y,z,red,green,blue, or x,y,z,intensity,ring for nuScenes",
        width, reason);
  };
  for (const ScalarType type : {ScalarType{at::kFloat}, ScalarType{at::kDouble}}) {
    const auto count = static_cast<int64_t>(bytes.size() / type.size());
    if (bytes.empty() || bytes.size() % (type.size() * width) != 0) {
      if (type.type == at::kDouble) break;
      throw refusal("its size is no multiple of theirs, so it may be cut short");
    }
    const Array values = Array::dense(type, {count}, bytes);
    const Array rows = Array::dense(type, {count / width, width}, bytes);
    if (!has_plausible_coordinates(rows)) continue;
    if (const auto other = likelier_width(values, width, /*may_be_wider=*/columns.size() <= 3))
      throw refusal(fmt::format("its values look like rows of {}", *other));
    if (columns.empty() && !has_plausible_intensity(values, rows))
      throw refusal("its fourth column does not look like an intensity");
    return table_of({{"", rows}}, named);
  }
  throw refusal("its values would make no sense");
}

}  // namespace

Table read_kitti(std::string_view bytes, const FieldOptions& options) {
  try {
    return rows_of_floats(bytes, options.columns);
  } catch (const Error&) {
    if (!options.columns.empty() || options.trained_columns.size() < 3) throw;
    Table table = rows_of_floats(bytes, options.trained_columns);
    table.notes.push_back(trained_columns_note(options));
    return table;
  }
}

}  // namespace pointveil::io
