#include "pointveil/tasks/pretrain/mae/masking.h"

#include "pointveil/encoders/patch_encoder.h"

namespace pointveil {

MaskedPatches mask_patches(const Patches& patches, std::string_view kind, double ratio,
                           Random& random) {
  Tensor order = random.permutation(patches.size());  // the visible come first
  if (kind == "block") {
    const Tensor distances =
        (patches.centres - patches.centres[random.below(patches.size())]).norm(2, 1);
    order = distances.argsort(/*stable=*/true, 0, /*descending=*/true);
  }
  const int64_t visible = visible_count(patches.size(), ratio);
  return {patches.select(order.slice(0, 0, visible)), patches.select(order.slice(0, visible))};
}

}  // namespace pointveil
