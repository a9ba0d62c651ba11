#include "pointveil/data/point_labels.h"

#include "pointveil/io/formats.h"
#include "pointveil/io/labelling.h"

namespace pointveil::data {

io::Table with_labels(const io::Table& table, std::vector<int32_t> codes) {
  if (std::ssize(codes) != table.rows)
    throw Error("it has {} points, and there are {} labels for them", table.rows, codes.size());
  const auto shared = std::make_shared<const std::vector<int32_t>>(std::move(codes));
  return table.with({"label", at::kInt},
                    [shared](int64_t row, const io::Row&) { return shared->at(row); });
}

std::vector<int32_t> codes_in(const Path& npy) {
  return about(npy, [&] {
    const Tensor values = io::read_array(npy).values();
    std::vector<int32_t> codes(values.numel());
    std::ranges::transform(elements<double>(values), codes.begin(), io::as_code);
    return codes;
  });
}

}  // namespace pointveil::data
