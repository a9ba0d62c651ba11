#include "pointveil/tasks/reconstruction/masking.h"

#include "pointveil/encoders/point_umae.h"

namespace pointveil {

MaskedPatches mask_patches(const Patches& patches, double ratio, Random& random) {
  const Tensor order = random.permutation(patches.size());
  const int64_t visible = visible_count(patches.size(), ratio);
  return {patches.select(order.slice(0, 0, visible)), patches.select(order.slice(0, visible))};
}

}  // namespace pointveil
