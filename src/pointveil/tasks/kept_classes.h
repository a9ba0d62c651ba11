#pragma once

#include "pointveil/core/settings.h"
#include "pointveil/core/tensor.h"

// A head that comes from a fine-tuned run may know classes that the new labels lack. They are the
// last of its classes.

namespace pointveil {

inline void declare_kept_classes(Settings& settings, int64_t& count) {
  settings.read("kept_classes", count, 0, 1'000'000,
                "How many of the last `classes` have no labels, and are kept from the `--from` "
                "run. It is taken from the data.");
}

/// Stops the gradient of the last `count` columns of `logits` [N, classes]. Cross-entropy would
/// otherwise only ever lower them, until the model had forgotten those classes.
///
/// Given the `original` model's logits, it stops the gradient only below those. The result is then
/// a true gradient, which cannot run away when batch norm is frozen.
inline Tensor protect_kept_classes(const Tensor& logits, int64_t count,
                                   const Tensor& original = {}) {
  if (count == 0) return logits;
  const Tensor kept = logits.slice(1, -count);
  return at::cat({logits.slice(1, 0, -count),
                  original.defined() ? kept.maximum(original.slice(1, -count)) : kept.detach()},
                 1);
}

}  // namespace pointveil
