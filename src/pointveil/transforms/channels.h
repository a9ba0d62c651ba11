// The per-point attributes that a model of scenes can take beside the coordinates.
// docs/attributes.md says how to add one.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pointveil/core/tensor.h"

namespace pointveil::transforms {

/// A scene's field "attributes" is float32 [N, kAttributes + E]. These columns belong to the
/// standard channels, which every stored point has room for. Colour and intensity run from -1 to 1.
/// The E columns of any extra channels follow. A missing value is NaN.
enum Attribute : uint8_t { kRed, kGreen, kBlue, kIntensity, kReturnNumber, kReturns, kAttributes };

/// One attribute of a point: where its values come from, and which input features they become.
struct Channel {
  std::string name;   ///< It identifies the channel between models, and in messages.
  int64_t width = 1;  ///< The number of values that a point has.
  int64_t feature_count = 2;

  /// Writes one point's features, given its values. Missing values must give features of 0.
  std::function<void(const float* values, float* features)> encode;

  /// For each value of an extra channel, the names that its column may have in a file.
  std::vector<std::vector<std::string>> column_names;
  /// If this is set, the values are not read but computed: [N, width] from coordinates [N, 3] and
  /// the marks of low noise (bool [N]; undefined in a detector's frame).
  std::function<Tensor(const Tensor& xyz, const Tensor& is_noise)> compute;
  /// Whether the values are a surface normal, which must follow every change of the coordinates.
  bool is_normal = false;

  // `SceneInput::channels` fills these in.
  bool enabled = true;          ///< A disabled channel keeps its features, which are all 0.
  int64_t first_attribute = 0;  ///< The first of its columns in "attributes".
  int64_t first_feature = 0;    ///< The first of its columns in "features".

  /// The number of its columns in "attributes".
  int64_t stored_width() const { return compute ? 0 : width; }
  bool is_extra() const { return first_attribute >= kAttributes; }
};

/// Returns colour, intensity and returns, placed as in `Attribute` and in `local_features`.
const std::vector<Channel>& standard_channels();

/// Surface normals, either read from the file or estimated from each point's neighbours. The
/// features are the six distinct products in n nᵀ, so a normal's sign does not matter.
Channel normals_channel(bool estimated);

/// The values v of `terrain_planes`. The features are asinh(8 v) / 2, which resolves centimetres
/// near the ground.
Channel terrain_planes_channel();

/// Returns the name of the channel for a named field, which ignores its letter case.
std::string field_channel_name(const std::string& field);

/// A numeric field of the file. The features are its z-score, clipped to ±10, and a presence flag.
Channel field_channel(const std::string& field, double mean, double deviation);

/// Fills the channel's columns of `features` (float32 [N, F]) for the points `xyz` ([N, 3], with
/// one unit along all axes), whose "attributes" are `attributes`.
void write_features(const Channel& channel, const Tensor& xyz, const Tensor& attributes,
                    const Tensor& features, const Tensor& is_noise = {});

}  // namespace pointveil::transforms
