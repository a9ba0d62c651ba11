#include "pointveil/encoders/encoder.h"

#include "pointveil/core/context.h"

namespace pointveil {

Tensor Encoding::at(const ops::Scenes& queries) const {
  if (query) return query(queries).features;
  return ops::Interpolation::between({positions, offsets}, queries).apply(features);
}

Tensor Encoding::pooled() const {
  return at::cat(
      {reduce_segments(features, "max", offsets), reduce_segments(features, "mean", offsets)}, 1);
}

Batch Encoder::inference_batch(const PointCloud& cloud) const {
  Random fixed("inference");
  std::array samples{Sample(cloud)};
  prepare(samples[0], fixed);
  return Batch(samples);
}

Tensor Encoder::query_points(
    const PointCloud& scene, const Tensor& rows,
    const std::function<Tensor(const Tensor&, const Tensor&)>& head) const {
  constexpr int64_t kQueriesPerChunk = 1 << 12;  // so that their features stay in the cache
  const Encoding encoding = encode(inference_batch(scene));

  std::vector<Tensor> parts;
  for (const Tensor& chunk : rows.split(kQueriesPerChunk)) {
    const auto queries = ops::Scenes::one(on_device(gather_rows(scene.xyz, chunk)));
    parts.push_back(head(encoding.query(queries).features, chunk).cpu());
  }
  return at::cat(parts);
}

}  // namespace pointveil
