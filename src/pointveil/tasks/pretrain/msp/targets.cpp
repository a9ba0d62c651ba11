#include "pointveil/tasks/pretrain/msp/targets.h"

#include "pointveil/ops/chamfer.h"
#include "pointveil/tasks/losses.h"

namespace pointveil {
namespace {

/// The shape context: the occupancy of the bins around the point, with a binary cross-entropy loss.
Target shape_context(const TargetOptions& options) {
  const auto prepare = [bins = options.bins](Sample& sample, const PointCloud& whole,
                                             const Tensor& rows) {
    sample.add("shape_context", ops::shape_context(gather_rows(whole.xyz, rows), whole.xyz, bins));
  };
  const auto loss = [](const Tensor& logits, const Batch& batch) {
    return std::pair(bce_with_logits(logits, batch.packed("shape_context")).mean(1), Tensor());
  };
  const Tensor middles = options.bins.finest_bin_centres();
  const auto draw = [middles](const Tensor& logits, const Tensor& xyz) {
    constexpr int64_t kBinsShown = 4;
    const Tensor finest = logits.slice(1, -middles.size(0));
    const Tensor likeliest = std::get<1>(finest.topk(std::min(kBinsShown, middles.size(0)), 1));
    return Picture::Layer{"likeliest bins",
                          (xyz.cpu().unsqueeze(1) + gather_rows(middles, likeliest)).flatten(0, 1)};
  };
  const auto is_empty = [](const Batch& batch) {
    return !batch.packed("shape_context").any().item<bool>();
  };
  return {"shape_context", options.shape_context, options.bins.count(), prepare, loss, draw,
          is_empty};
}

/// The local point set: the neighbours' offsets, divided by the radius, with a Chamfer loss.
Target point_set(const TargetOptions& options) {
  const auto prepare = [radius = options.bins.radius](Sample& sample, const PointCloud& whole,
                                                      const Tensor& rows) {
    constexpr int64_t kMaxPoints = 1024;
    // The points are shuffled, so that truncating a long list of neighbours keeps a random subset.
    const Tensor xyz = gather_rows(whole.xyz, Random("point set").permutation(whole.size()));
    const Tensor centres = gather_rows(whole.xyz, rows);
    const ops::NeighbourLists neighbours =
        ops::within_radius(ops::Scenes::one(centres), ops::Scenes::one(xyz), radius);
    const Tensor centre_rows = at::repeat_interleave(neighbours.offsets.diff());
    const Tensor kept =
        at::arange(centre_rows.size(0)) - gather_rows(neighbours.offsets, centre_rows) < kMaxPoints;
    sample.add(
        "set_offsets",
        (gather_rows(xyz, neighbours.rows) - gather_rows(centres, centre_rows)).index({kept}) /
            radius);
    sample.add("set_sizes", neighbours.offsets.diff().clamp_max(kMaxPoints));
  };
  const auto loss = [](const Tensor& predicted, const Batch& batch) {
    const Tensor& sizes = batch.packed("set_sizes");
    const Tensor filled =
        at::arange(sizes.max().item<int64_t>(), sizes.options()) < sizes.unsqueeze(1);
    const Tensor expected = at::zeros({filled.size(0), filled.size(1), 3}, predicted.options())
                                .index_put_({filled}, batch.packed("set_offsets"));
    return std::pair(ops::chamfer_distance({predicted.unflatten(1, {-1, 3})}, {expected, sizes}),
                     Tensor());
  };
  const auto draw = [radius = options.bins.radius](const Tensor& predicted, const Tensor& xyz) {
    constexpr int64_t kPointsShown = 8;
    return Picture::Layer{
        "predicted",
        (xyz.unsqueeze(1) + radius * predicted.unflatten(1, {-1, 3}).slice(1, 0, kPointsShown))
            .flatten(0, 1)};
  };
  const auto is_empty = [](const Batch& batch) {
    return !batch.packed("set_offsets").any().item<bool>();
  };
  return {"point_set", options.point_set, 3 * options.set_size, prepare, loss, draw, is_empty};
}

/// Attributes of the point itself, with an MSE loss. Missing values are NaN, and do not count.
Target attribute_target(const std::string& name, double weight, int64_t width,
                        const std::function<Tensor(const PointCloud&)>& values_of) {
  return {name, weight, width,
          [=](Sample& sample, const PointCloud& whole, const Tensor& rows) {
            sample.add(name, values_of(whole.select(rows)));
          },
          [=](const Tensor& predicted, const Batch& batch) {
            const Tensor& expected = batch.packed(name);
            const Tensor valid = expected.isnan().logical_not();
            const Tensor squares = ((predicted - expected.nan_to_num()) * valid).square();
            return std::pair(squares.sum(1) / valid.sum(1).clamp_min(1), valid.any(1));
          }};
}

Target colour(double weight) {
  Target target = attribute_target("colour", weight, 3, [](const PointCloud& points) {
    return points.fields.at("attributes").slice(1, transforms::kRed, transforms::kIntensity);
  });
  target.draw = [](const Tensor& predicted, const Tensor& xyz) {
    return Picture::Layer{"predicted colour", xyz, ((predicted + 1) / 2).clamp(0, 1)};
  };
  return target;
}

/// The intensity, the inverse of the pulse's number of returns, and the return number as a fraction
/// of that number. Each is scaled to run from -1 to 1.
Tensor echo_of(const PointCloud& points) {
  using namespace transforms;
  const auto column = points.fields.at("attributes").unbind(1);
  return at::stack({column[kIntensity], 2 / column[kReturns] - 1,
                    2 * (column[kReturnNumber] / column[kReturns]).clamp_max(1) - 1},
                   1);
}

}  // namespace

void TargetOptions::declare(Settings& settings) {
  settings.read("shape_context", shape_context, 0, 100,
                "The loss weight of the shape context target: which bins around a masked point are "
                "occupied. 0 turns it off.");
  settings.read("deep_feature", deep_feature, 0, 100,
                "The loss weight of the deep feature target: an EMA teacher's features of the "
                "unmasked scene. 0 turns it off.");
  settings.read(
      "colour", colour, 0, 100,
      "The loss weight of the colour target. It is off if this is 0 or the data has no colour.");
  settings.read("point_set", point_set, 0, 100,
                "The loss weight of the local point set target: a masked point's neighbours, by "
                "Chamfer distance. 0 turns it off.");
  settings.read("echo", echo, 0, 100,
                "The loss weight of a target for lidar, which is not in the paper: intensity and "
                "returns. It is off if this is 0 or the data has neither.");

  settings.read("radius", bins.radius, 0.1, 100,
                "The radius of the shape context and of the local point set, in voxels.");
  settings.read("softening", bins.softening, 0.01, 1e4,
                "The paper's ξ, in voxels: the radial bins of the shape context are equally wide "
                "in log(distance + ξ).");
  settings.read("set_size", set_size, 1, 1024,
                "The number of points that are predicted for a local point set.");

  std::vector<int64_t> counts;
  for (const auto& [polar, azimuth, radial] : bins.partitions)
    counts.insert(counts.end(), {polar, azimuth, radial});
  settings.read(
      "partitions", counts, 1, 16,
      "The bins of the shape context: a polar, an azimuth and a radial count for each partition.");
  settings.require(counts.size() % 3 == 0, "partitions",
                   "have polar, azimuth and radial counts for each partition");
  bins.partitions.clear();
  for (size_t i = 0; i < counts.size(); i += 3)
    bins.partitions.push_back({counts[i], counts[i + 1], counts[i + 2]});
}

std::vector<Target> fixed_targets(const TargetOptions& options,
                                  const transforms::SceneInput& input) {
  std::vector targets{
      shape_context(options), point_set(options), colour(input.colour ? options.colour : 0),
      attribute_target("echo", input.intensity || input.returns ? options.echo : 0, 3, echo_of)};
  std::erase_if(targets, [](const Target& target) { return target.weight == 0; });
  return targets;
}

}  // namespace pointveil
