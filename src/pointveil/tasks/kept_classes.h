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
inline Tensor protect_kept_classes(const Tensor& logits, int64_t count) {
  if (count == 0) return logits;
  return at::cat({logits.slice(1, 0, -count), logits.slice(1, -count).detach()}, 1);
}

}  // namespace pointveil
