#include "pointveil/tasks/pretrain/contrastive/contrast.h"

#include "pointveil/tasks/losses.h"

namespace pointveil {

void ContrastOptions::declare(Settings& settings) {
  settings.read("pairs", pairs, 2, 16'384,
                "The maximum number of matched point pairs in the InfoNCE loss: for the whole "
                "batch in `point-contrast`, and for each scene in `scene-contexts`.");
  settings.read("width", width, 1, 4096, "The output dimension of the projection head.");
  settings.read("temperature", temperature, 0.03, 100, "The temperature of the InfoNCE loss.");
}

Contrast::Contrast(const EncoderMaker& make_encoder, const ContrastOptions& options,
                   transforms::SceneInput input)
    : PretextTask(make_encoder()),
      options_(options),
      input_(std::move(input)),
      head_(add<nn::Linear>("head", encoder().query_width(), options.width, nn::Init::kFanIn)) {}

void Contrast::prepare(Sample& sample, Random& random) const {
  Tensor rows;
  for (const char* name : {"first", "second"}) {
    Sample view(input_.for_training(sample.cloud, random));  // both keep the same points, in order
    const int64_t size = view.cloud.size();
    if (!rows.defined()) rows = random.choose(std::min(options_.pairs, size), size);
    encoder().prepare(view, random);
    view.add("pairs", gather_rows(view.cloud.xyz, rows));
    sample.nest(name, view);
  }
}

std::string Contrast::why_trivial(const Batch& batch) const {
  if (paired_points(batch, "first").xyz.size(0) > 1) return {};
  return "a crop has one point, so there are no negatives. Raise input.points or input.window";
}

ops::Scenes Contrast::paired_points(const Batch& batch, const std::string& view) {
  return ops::Scenes::in(batch.nested(view), "pairs");
}

Tensor Contrast::features(const Batch& batch, const std::string& view,
                          const ops::Scenes& positions) const {
  return l2_normalise_rows(head_(encoder().encode(batch.nested(view)).query(positions).features));
}

Losses PointContrast::losses(const Batch& batch) {
  const auto sampled_features = [&](const std::string& view) {
    const ops::Scenes all = paired_points(batch, view);
    const int64_t per_scene = std::max<int64_t>(1, options().pairs / batch.size());
    std::vector<Tensor> parts;
    for (int64_t scene = 0; scene < all.count(); ++scene)
      parts.push_back(all.of(scene).slice(0, 0, per_scene));
    const Tensor ends = all.offsets.diff().clamp_max(per_scene).cumsum(0);
    return features(batch, view, {at::cat(parts), at::constant_pad_nd(ends, {1, 0})});
  };
  const Tensor first = sampled_features("first");
  const Tensor logits = first.mm(sampled_features("second").t()) / options().temperature;
  return {{"contrast", mean_of(logits.logsumexp(1) - logits.diagonal(), 1)}};
}

}  // namespace pointveil
