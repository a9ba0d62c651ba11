#include "pointveil/data/up_axis.h"

#include "pointveil/io/format.h"

namespace pointveil::data {
namespace {

constexpr std::string_view kAxisNames = "xyz";

/// For each up axis: the file's axis that becomes x, y and z, and with which sign.
constexpr std::array<std::array<size_t, 3>, 3> kSourceAxes{{{1, 2, 0}, {0, 2, 1}, {0, 1, 2}}};
constexpr std::array<Vec3, 3> kSigns{{{1, 1, 1}, {1, -1, 1}, {1, 1, 1}}};

size_t up_axis_named(const std::string& name) {
  if (name.size() == 1 && kAxisNames.find(name) != std::string::npos) return kAxisNames.find(name);
  throw UsageError("the up axis must be x, y or z, but is '{}'", name);
}

}  // namespace

UpAxis UpAxis::of(const Path& path, const ReadOptions& reading, std::optional<size_t> known) {
  if (!reading.up.empty()) return {up_axis_named(reading.up)};
  if (known) return {*known};
  if (!reading.trained_up.empty()) return {up_axis_named(reading.trained_up)};
  return reading.glb_is_y_up && io::extension_of(path) == ".glb" ? UpAxis{1} : UpAxis();
}

Vec3 UpAxis::to_z_up(const Vec3& point) const {
  Vec3 rotated{};
  for (size_t i = 0; i < 3; ++i) rotated[i] = kSigns[axis][i] * point[kSourceAxes[axis][i]];
  return rotated;
}

Tensor UpAxis::to_z_up(const Tensor& xyz) const {
  if (axis == 2) return xyz;
  std::array<Tensor, 3> columns;
  for (size_t i = 0; i < 3; ++i)
    columns[i] = kSigns[axis][i] * xyz.select(1, static_cast<int64_t>(kSourceAxes[axis][i]));
  return at::stack(columns, 1);
}

Box UpAxis::to_z_up(const Box& box) const {
  Box rotated{to_z_up(box.centre), {}, box.yaw};
  for (size_t i = 0; i < 3; ++i) rotated.size[i] = box.size[kSourceAxes[axis][i]];
  return rotated;
}

Box UpAxis::to_file(const Box& box) const {
  Box stored = box;
  for (size_t i = 0; i < 3; ++i) {
    stored.centre[kSourceAxes[axis][i]] = kSigns[axis][i] * box.centre[i];
    stored.size[kSourceAxes[axis][i]] = box.size[i];
  }
  return stored;
}

char UpAxis::name_in_file(size_t rotated_axis) const {
  return kAxisNames[kSourceAxes[axis].at(rotated_axis)];
}

}  // namespace pointveil::data
