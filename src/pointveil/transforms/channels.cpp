#include "pointveil/transforms/channels.h"

#include <ATen/Parallel.h>
#include <fmt/format.h>

#include <algorithm>

#include "pointveil/core/text.h"
#include "pointveil/transforms/normals.h"
#include "pointveil/transforms/terrain_planes.h"

namespace pointveil::transforms {
namespace {

float or_zero(float value) { return std::isnan(value) ? 0 : value; }
float presence(float value) { return std::isnan(value) ? 0 : 1; }

template <int Width>
void values_and_presence(const float* values, float* features) {
  std::transform(values, values + Width, features, or_zero);
  features[Width] = presence(values[0]);
}

void encode_returns(const float* values, float* features) {
  const float return_number = values[0];
  const float returns = values[1];
  features[0] = or_zero(1 / returns);
  features[1] = return_number >= returns ? 1 : 0;
  features[2] = presence(returns);
}

/// The squares sum to 1 for a normal and to 0 for none, so no presence flag is needed.
void encode_normal(const float* normal, float* features) {
  for (int axis = 0; axis < 3; ++axis) {
    features[axis] = or_zero(normal[axis] * normal[axis]);
    features[3 + axis] = or_zero(normal[axis] * normal[(axis + 1) % 3]);
  }
}

}  // namespace

const std::vector<Channel>& standard_channels() {
  static const std::vector<Channel> channels = [] {
    std::vector<Channel> list{{"colour", 3, 4, values_and_presence<3>},
                              {"intensity", 1, 2, values_and_presence<1>},
                              {"returns", 2, 3, encode_returns}};
    for (size_t i = 1; i < list.size(); ++i) {
      list[i].first_attribute = list[i - 1].first_attribute + list[i - 1].width;
      list[i].first_feature = list[i - 1].first_feature + list[i - 1].feature_count;
    }
    return list;
  }();
  return channels;
}

Channel normals_channel(bool estimated) {
  Channel channel{.name = "normals", .width = 3, .feature_count = 6, .encode = encode_normal};
  if (estimated) {
    channel.compute = [](const Tensor& xyz, const Tensor&) { return estimate_normals(xyz); };
  } else {
    channel.column_names = {{"nx", "normal_x", "normal_0", "normals_0"},
                            {"ny", "normal_y", "normal_1", "normals_1"},
                            {"nz", "normal_z", "normal_2", "normals_2"}};
    channel.is_normal = true;
  }
  return channel;
}

Channel terrain_planes_channel() {
  return {.name = "terrain planes",
          .width = kTerrainPlaneFeatures,
          .feature_count = kTerrainPlaneFeatures,
          .encode = [](const float* values,
                       float* features) { std::copy_n(values, kTerrainPlaneFeatures, features); },
          .compute =
              [](const Tensor& xyz, const Tensor& is_noise) {
                // ATen vectorises the logarithm and the root, but not asinh.
                const Tensor values = terrain_planes(xyz, is_noise).mul_(8);
                return (values.square().add_(1).sqrt_() + values.abs())
                    .log_()
                    .mul_(values.sign())
                    .div_(2);
              }};
}

std::string field_channel_name(const std::string& field) {
  return fmt::format("field '{}'", lower_case(field));
}

Channel field_channel(const std::string& field, double mean, double deviation) {
  const auto encode = [mean, deviation](const float* value, float* features) {
    constexpr double kMaxZScore = 10;
    const auto z_score =
        static_cast<float>(std::clamp((*value - mean) / deviation, -kMaxZScore, kMaxZScore));
    values_and_presence<1>(&z_score, features);
  };
  return {.name = field_channel_name(field), .encode = encode, .column_names = {{field}}};
}

void write_features(const Channel& channel, const Tensor& xyz, const Tensor& attributes,
                    const Tensor& features, const Tensor& is_noise) {
  const Tensor source =
      (channel.compute ? channel.compute(xyz, is_noise) : attributes).contiguous();
  const float* values = source.data_ptr<float>() + (channel.compute ? 0 : channel.first_attribute);
  float* output = elements<float>(features).data() + channel.first_feature;
  const int64_t value_stride = source.size(1);
  const int64_t feature_stride = features.size(1);
  at::parallel_for(0, source.size(0), 16'384, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      channel.encode(values + i * value_stride, output + i * feature_stride);
  });
}

}  // namespace pointveil::transforms
