#include "pointveil/data/part_labels.h"

#include <ranges>

#include "pointveil/core/text.h"

namespace pointveil::data {
namespace {

Tensor as_codes(const Tensor& values) {
  const Tensor codes = at::where(values >= 0, values, -1).flatten();
  if (!codes.equal(codes.floor().clamp_max(std::numeric_limits<int32_t>::max())))
    throw Error("its parts are not all codes, which are whole numbers");
  return codes.to(at::kLong);
}

}  // namespace

Tensor parts_among(const NamedTensors& fields, const PartReading& reading) {
  const std::vector<std::string> usual{reading.usual_field, "part",  "parts",
                                       "part_id",           "label", "labels"};
  for (const std::string& name : reading.field.empty() ? usual : std::vector{reading.field}) {
    for (const char* prefix : {"", "scalar_"}) {  // as CloudCompare writes it
      if (const auto found = fields.find(prefix + lower_case(name)); found != fields.end())
        return as_codes(found->second);
    }
  }
  if (reading.field.empty() || fields.empty()) return {};
  const auto names = std::views::keys(fields);
  throw Error("it has no field '{}': {}", reading.field,
              suggest(reading.field, {names.begin(), names.end()}));
}

PartArray::PartArray(const Path& path, const io::NpyArray& shapes)
    : file_(path),
      array_(about(path, [&] { return io::NpyArray(file_.bytes()); })),
      has_rows_(shapes.shape().size() == 3) {
  std::vector<int64_t> wanted = shapes.shape();
  wanted.back() = 1;
  const std::span<const int64_t> flat(wanted.begin(), wanted.end() - 1);
  if (array_.shape() != wanted && !std::ranges::equal(array_.shape(), flat)) {
    throw Error("{}: it is {}, but must be {} to give each point a part", path.string(),
                array_.shape(), flat);
  }
}

Tensor PartArray::of(int64_t row, const io::Geometry& shape) const {
  file_.check_unchanged();
  return gather_rows(as_codes(has_rows_ ? array_.values_in(row) : array_.values()),
                     shape.finite_rows());
}

}  // namespace pointveil::data
