#include "pointveil/data/scenes/no_returns.h"

namespace pointveil::data {
namespace {

bool is_no_data_height(double z) {
  constexpr auto kMarkers =
      std::to_array<double>({-999, -9999, -9999.9, -9999.99, -32767, -32768, -99999, -999999});
  return z <= kMarkers[0] + 1e-3 &&
         std::ranges::any_of(kMarkers, [&](double marker) { return std::abs(z - marker) < 1e-3; });
}

}  // namespace

bool NoReturns::is_measured(const Vec3& xyz) {
  constexpr double kMaxCoordinate = 1e30;  // the largest float32 is a marker too
  if (!(std::abs(xyz[0]) + std::abs(xyz[1]) + std::abs(xyz[2]) < kMaxCoordinate)) return false;
  if (has_no_data_heights_ && is_no_data_height(xyz[2])) return false;
  if (!origin_is_real_ && xyz == Vec3{}) {
    ++at_origin_;
    return false;
  }
  if (!others_) others_ = {xyz, xyz};
  others_->include({xyz, xyz});
  return true;
}

bool NoReturns::missed_origin() const {
  constexpr int64_t kMaxCopies = 8;  // a mesh may repeat a vertex this often
  if (at_origin_ == 0 || at_origin_ > kMaxCopies) return false;
  if (!others_) return true;
  double size = 0;
  double distance = 0;
  for (size_t axis = 0; axis < 3; ++axis) {
    size = std::max(size, others_->max[axis] - others_->min[axis]);
    distance = std::max({distance, others_->min[axis], -others_->max[axis]});
  }
  return size == 0 || distance <= 10 * size;
}

}  // namespace pointveil::data
