#include "pointveil/tasks/pretrain/mae/scale_pictures.h"

#include <fmt/format.h>

namespace pointveil {

std::vector<Picture> scale_pictures(const PatchEncoder& encoder, const MaskedPatches& patches,
                                    double mask_ratio, Random& random) {
  const Patches all{at::cat({patches.visible.centres, patches.hidden.centres}),
                    at::cat({patches.visible.offsets, patches.hidden.offsets})};
  const std::vector<Scale> unmasked = encoder.scales_over(all.centres, 0);
  if (unmasked.empty()) return {};
  const size_t count = unmasked.size();
  const Tensor shape = all.points();
  std::vector<Picture> pictures;

  /// Draws the tokens `rows` of a scale, and the points that they are made of.
  const auto draw = [&](const char* row_title, const std::vector<Scale>& scales,
                        const Patches& finest, size_t scale, const Tensor& rows) {
    Tensor fine = rows;
    for (size_t i = scale; i > 0; --i)
      fine = std::get<0>(at::_unique(gather_rows(scales[i].groups, fine)));
    pictures.push_back({{{"shape", shape},
                         {"visible", finest.select(fine).points()},
                         {"visible centres", gather_rows(scales[scale].centres, rows)}},
                        fmt::format("Scale {}: {} of {} tokens visible", scale + 1, rows.size(0),
                                    unmasked[scale].centres.size(0)),
                        row_title});
  };

  const std::vector<Scale> top_down = encoder.scales_over(patches.visible.centres, mask_ratio);
  for (size_t scale = 0; scale < count; ++scale) {
    draw("Top-down masking, as this model does it", top_down, patches.visible, scale,
         at::arange(top_down[scale].centres.size(0)));
  }

  std::vector<Tensor> visible(count);
  const int64_t coarsest = unmasked.back().centres.size(0);
  visible.back() = random.choose(visible_count(coarsest, mask_ratio), coarsest);
  for (size_t scale = count - 1; scale > 0; --scale)
    visible[scale - 1] =
        std::get<0>(at::_unique(gather_rows(unmasked[scale].groups, visible[scale])));
  for (size_t scale = 0; scale < count; ++scale)
    draw("Bottom-up masking at the same ratio, for comparison", unmasked, all, scale,
         visible[scale]);
  return pictures;
}

}  // namespace pointveil
