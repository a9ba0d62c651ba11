#include "pointveil/encoders/encoder.h"

namespace pointveil {

Tensor Encoding::at(const ops::Scenes& places) const {
  if (query) return query(places).features;
  return ops::Interpolation::between({positions, offsets}, places).apply(features);
}

Tensor Encoding::pooled() const {
  const auto reduced = [&](std::string_view how) {
    return at::segment_reduce(features, how, /*lengths=*/{}, /*indices=*/{}, offsets);
  };
  return at::cat({reduced("max"), reduced("mean")}, 1);
}

Tensor Encoder::describe_points(
    const PointCloud& scene, const Tensor& rows,
    const std::function<Tensor(const Tensor&, const Tensor&)>& head) const {
  constexpr int64_t kQueriesAtOnce = 1 << 16;
  Random fixed("inference");
  std::array samples{Sample(scene)};
  prepare(samples[0], fixed);
  const Encoding encoding = encode(Batch(samples));

  std::vector<Tensor> parts;
  for (const Tensor& some : rows.split(kQueriesAtOnce)) {
    parts.push_back(
        head(encoding.query(ops::Scenes::one(gather_rows(scene.xyz, some))).features, some));
  }
  return at::cat(parts);
}

}  // namespace pointveil
