#include "pointveil/io/arrays/columns.h"
#include "pointveil/io/readers.h"

namespace pointveil::io {

/// The format has no header, so only its values show that a file is of another.
Table read_kitti(std::string_view bytes, const FieldChoice& choice) {
  FieldChoice named{choice.columns};
  if (named.columns.empty()) named.columns = {"x", "y", "z", "intensity"};
  const int64_t width = std::ssize(named.columns);
  const auto refuse = [&](std::string_view sign) {
    throw Error(
        "it is not rows of {} float32 numbers, as {}. Is it cut short? If it has other columns, as "
        "nuScenes has five, name them all with --columns",
        width, sign);
  };
  if (bytes.size() % (4 * width) != 0) refuse("its size is no multiple of theirs");
  const Array array = Array::dense({at::kFloat}, {std::ssize(bytes) / (4 * width), width}, bytes);

  constexpr int64_t kSampledRows = 1000;
  const int64_t rows = std::min(kSampledRows, array.shape[0]);
  int64_t odd = 0;
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < std::min<int64_t>(width, 4); ++column) {
      const double value = array.at(row, column);
      const bool is_wild = std::abs(value) > 1e8 || (value != 0 && std::abs(value) < 1e-20);
      odd +=
          (column < 3 && is_wild) || (column == 3 && choice.columns.empty() && value < 0) ? 1 : 0;
    }
  }
  if (odd > rows / 50) refuse("its values would make no sense");
  return table_of({{"", array}}, named);
}

}  // namespace pointveil::io
