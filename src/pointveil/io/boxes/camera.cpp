#include "pointveil/io/boxes/camera.h"

#include "pointveil/core/text.h"
#include "pointveil/io/bytes.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::io {
namespace {

/// Reads the named matrix of 3 rows and `columns` columns, and pads it to 4 x 4.
Tensor matrix_named(std::string_view text, std::string_view name, int64_t columns) {
  for (TextScanner lines(text); lines.next_line();) {
    const std::string_view key = lines.word();
    if (lower_case(key.substr(0, key.find(':'))) != lower_case(name)) continue;
    Tensor matrix = at::eye(4, at::kDouble);
    for (int64_t i = 0; i < 3 * columns; ++i)
      elements<double>(matrix)[i / columns * 4 + i % columns] = lines.number();
    if (!matrix.isfinite().all().item<bool>() || std::abs(matrix.det().item<double>()) < 1e-6)
      lines.fail(fmt::format("{} is not a camera's matrix", name));
    return matrix;
  }
  throw Error("it has no {}", name);
}

Camera::Affine rows_of(const Tensor& matrix) {
  const Tensor values = matrix.contiguous();
  Camera::Affine rows{};
  std::ranges::copy(elements<double>(values).first(rows.size()), rows.begin());
  return rows;
}

}  // namespace

Camera Camera::parse(std::string_view text) {
  const Tensor rectified =
      matrix_named(text, "R0_rect", 3).mm(matrix_named(text, "Tr_velo_to_cam", 4));
  return {rows_of(rectified), rows_of(rectified.inverse()), rows_of(matrix_named(text, "P2", 4))};
}

void Camera::read_image_size(std::string_view png) {
  if (!png.starts_with("\x89PNG")) throw Error("it is not a PNG file");
  for (size_t axis = 0; axis < 2; ++axis)
    image[axis] = __builtin_bswap32(get<uint32_t>(png, 16 + 4 * axis));
}

Vec3 Camera::apply(const Affine& matrix, const Vec3& point) {
  const auto row = [&](size_t at) {
    return matrix[at] * point[0] + matrix[at + 1] * point[1] + matrix[at + 2] * point[2] +
           matrix[at + 3];
  };
  return {row(0), row(4), row(8)};
}

std::optional<std::array<double, 2>> Camera::pixel_of(const Vec3& point) const {
  const auto [u, v, depth] = apply(projection, point);
  if (depth <= 0) return std::nullopt;
  return {{u / depth, v / depth}};
}

bool Camera::sees(const Vec3& point) const {
  const auto pixel = pixel_of(apply(from_lidar, point));
  return pixel && (*pixel)[0] >= 0 && (*pixel)[0] < image[0] && (*pixel)[1] >= 0 &&
         (*pixel)[1] < image[1];
}

}  // namespace pointveil::io
