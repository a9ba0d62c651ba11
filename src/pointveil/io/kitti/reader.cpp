// Rows of raw floats, as KITTI has them. The format has no header, so only its values show that a
// file has other columns or another type.

#include "pointveil/io/arrays/columns.h"
#include "pointveil/io/column_names.h"
#include "pointveil/io/readers.h"

namespace pointveil::io {
namespace {

constexpr int64_t kWidestGuess = 24;  // columns

/// The share of about a thousand rows for which `holds` is true.
double share_of_rows(const Array& rows, const std::function<bool(int64_t)>& holds) {
  const int64_t step = 1 + rows.shape[0] / 1000;
  double all = 0;
  double found = 0;
  for (int64_t row = 0; row < rows.shape[0]; row += step, ++all) found += holds(row) ? 1 : 0;
  return found / all;
}

/// Bytes of another type give absurd magnitudes. Whole float64 numbers give a zero for each half.
bool has_plausible_coordinates(const Array& rows) {
  const auto is_absurd = [&](int64_t row) {
    return std::ranges::any_of(std::array{0, 1, 2}, [&](int64_t axis) {
      const double size = std::abs(rows.at(row, axis));
      return std::isfinite(size) && (size > 1e8 || (size != 0 && size < 1e-20));
    });
  };
  const auto has_zero_halves = [&](int64_t row) {
    return rows.at(row, 0) == 0 && rows.at(row, 2) == 0 && rows.at(row, 1) != 0;
  };
  return share_of_rows(rows, is_absurd) <= 0.02 && share_of_rows(rows, has_zero_halves) < 0.9;
}

/// The ranks of runs of consecutive values from all over a file, which show the period of its rows.
class RankedRuns {
 public:
  /// Each run begins at a multiple of `alignment` values.
  RankedRuns(const Array& values, int64_t alignment) {
    constexpr int64_t kMaxRuns = 128;
    const int64_t length = std::min(values.size(), std::max<int64_t>(4 * kWidestGuess, alignment));
    const int64_t least_step = std::max(length, values.size() / kMaxRuns);
    const int64_t step = (least_step + alignment - 1) / alignment * alignment;
    std::vector<double> sample;
    for (int64_t start = 0; start + length <= values.size(); start += step) {
      for (int64_t i = 0; i < length; ++i) sample.push_back(values.at(start + i));
    }
    const Tensor runs = at::tensor(sample).nan_to_num().view({-1, length});
    ranks_ = at::searchsorted(std::get<0>(runs.flatten().sort()), runs).to(at::kDouble);
  }

  int64_t length() const { return ranks_.size(1); }

  /// A difference between two mean distances that chance does not explain, as a share of either.
  double margin() const { return 0.01 + 4 / std::sqrt(static_cast<double>(ranks_.numel())); }

  /// The mean distance between values that are `lag` apart. It is least if they share a column,
  /// whatever the order of the points.
  double distance_at(int64_t lag) const {
    return (ranks_.slice(1, lag) - ranks_.slice(1, 0, -lag)).abs().mean().item<double>();
  }

  /// The Kolmogorov-Smirnov distance between two columns of rows of `width` values.
  double contrast(int64_t first, int64_t second, int64_t width) const {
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

/// Another number of columns that explains the values better than `width` does.
std::optional<int64_t> likelier_width(const Array& values, int64_t width, bool may_be_wider) {
  const RankedRuns runs(values, 12 * width);
  if (runs.length() < 2 * width) return std::nullopt;
  const double own = runs.distance_at(width);
  // A lidar's beams may alternate as two rows do, but they agree on the signs of x and y.
  const double most_contrast_of_beams = 0.45 + 2 * runs.margin();
  const auto is_likelier = [&](int64_t other, double distance) {
    if (other % width != 0) return distance < own * (1 - runs.margin());
    return may_be_wider && other > width && other <= 4 * width &&
           std::min(runs.contrast(0, width, other), runs.contrast(1, width + 1, other)) >
               most_contrast_of_beams;
  };
  std::optional<int64_t> best;
  double least = INFINITY;
  for (int64_t other = 3; other <= std::min(kWidestGuess, runs.length() / 2); ++other) {
    if (values.size() % other != 0) continue;
    const double distance = runs.distance_at(other);
    if (distance >= least * (1 - runs.margin()) || !is_likelier(other, distance)) continue;
    best = other;
    least = distance;
  }
  return best;
}

/// Whether a fourth column is an intensity, and not a coordinate that has slipped there.
bool has_plausible_intensity(const Array& values, const Array& rows) {
  if (share_of_rows(rows, [&](int64_t row) { return rows.at(row, 3) < 0; }) > 0.02) return false;
  const auto is_unusual = [&](int64_t row) {
    return rows.at(row, 3) > 1 && rows.at(row, 3) != std::floor(rows.at(row, 3));
  };
  if (values.size() % 3 != 0 || rows.shape[0] < 100 || share_of_rows(rows, is_unusual) < 0.5)
    return true;
  const RankedRuns runs(values, 12);
  return runs.distance_at(4) < runs.distance_at(3) * (1 - runs.margin());
}

/// `columns` names all of them, or is empty for KITTI's.
Table rows_of_floats(std::string_view bytes, const std::vector<std::string>& columns) {
  FieldOptions named{columns};
  if (columns.empty()) named.columns = {"x", "y", "z", "intensity"};
  const int64_t width = std::ssize(named.columns);
  if (width < 3) throw Error("--columns must name all its columns, with x, y and z among them");
  const auto refusal = [&](std::string_view sign) {
    return Error(
        "it is not rows of {} float32 or float64 numbers, as {}. If it has other columns, name "
        "them all, as in --columns x,y,z,red,green,blue, or x,y,z,intensity,ring for nuScenes",
        width, sign);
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

Table read_kitti(std::string_view bytes, const FieldOptions& choice) {
  try {
    return rows_of_floats(bytes, choice.columns);
  } catch (const Error&) {
    if (!choice.columns.empty() || choice.usual_columns.size() < 3) throw;
    Table table = rows_of_floats(bytes, choice.usual_columns);
    table.notes.push_back(note_of_usual_columns(choice));
    return table;
  }
}

}  // namespace pointveil::io
