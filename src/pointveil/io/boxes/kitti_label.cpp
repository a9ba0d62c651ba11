#include "pointveil/io/boxes/kitti_label.h"

#include <numbers>

#include "pointveil/io/text/scanner.h"

namespace pointveil::io {
namespace {

/// Converts a lidar yaw to KITTI's rotation_y. The conversion is its own inverse.
double convert_heading(double heading) { return -heading - std::numbers::pi / 2; }

/// Returns the centre of the box's bottom face, in camera coordinates.
Vec3 location_of(const Box& box, const Camera& camera) {
  return Camera::apply(camera.from_lidar,
                       {box.centre[0], box.centre[1], box.centre[2] - box.size[2] / 2});
}

}  // namespace

std::vector<KittiLabel> KittiLabel::parse(std::string_view text, const Camera& camera) {
  std::vector<KittiLabel> labels;
  for (TextScanner lines(text); lines.next_line();) {
    KittiLabel& label = labels.emplace_back(
        KittiLabel{std::string(lines.word()),
                   lines.number(),
                   lines.number(),
                   lines.number(),
                   {lines.number(), lines.number(), lines.number(), lines.number()}});
    const auto [height, width, length] = lines.point();
    const Vec3 bottom_centre = Camera::apply(camera.to_lidar, lines.point());
    label.box = {{bottom_centre[0], bottom_centre[1], bottom_centre[2] + height / 2},
                 {length, width, height},
                 convert_heading(lines.number())};
    if (lines.has_word()) label.score = lines.number();
    if (lines.has_word()) lines.fail("it has more than the 15 values of a label and a score");
  }
  return labels;
}

KittiLabel KittiLabel::of(const std::string& type, const Box& box, double score,
                          const Camera& camera) {
  constexpr double kMinDepth = 0.1;  // Metres. Corners behind the camera are clamped to this.
  const Vec3 location = location_of(box, camera);
  const double rotation = wrapped_angle(convert_heading(box.yaw));
  KittiLabel label{.type = type,
                   .alpha = wrapped_angle(rotation - std::atan2(location[0], location[2])),
                   .box_2d = {camera.image[0], camera.image[1], 0, 0},
                   .box = {box.centre, box.size, convert_heading(rotation)},
                   .score = score};
  std::ranges::replace_if(
      label.type, [](unsigned char character) { return character <= ' '; }, '_');
  for (const Vec3& corner : box.corners()) {
    const auto [x, y, z] = Camera::apply(camera.from_lidar, corner);
    const auto pixel = camera.pixel_of({x, y, std::max(z, kMinDepth)}).value_or(camera.image);
    for (size_t axis = 0; axis < 2; ++axis) {
      const double clamped = std::max(0., std::min(pixel[axis], camera.image[axis] - 1));
      label.box_2d[axis] = std::min(label.box_2d[axis], clamped);
      label.box_2d[axis + 2] = std::max(label.box_2d[axis + 2], clamped);
    }
  }
  return label;
}

std::string KittiLabel::line(const Camera& camera) const {
  return fmt::format("{} {:.2f} {:.0f} {:.2f} {:.2f} {:.2f} {:.2f} {:.2f} {:.2f} {:.2f}{}\n", type,
                     truncation, occlusion, alpha, fmt::join(box_2d, " "), box.size[2], box.size[1],
                     box.size[0], fmt::join(location_of(box, camera), " "),
                     convert_heading(box.yaw), score ? fmt::format(" {:.4f}", *score) : "");
}

}  // namespace pointveil::io
