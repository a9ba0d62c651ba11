#include "pointveil/encoders/encoder.h"

namespace pointveil {

Tensor Encoding::pooled() const {
  const auto reduced = [&](std::string_view how) {
    return at::segment_reduce(features, how, /*lengths=*/{}, /*indices=*/{}, offsets);
  };
  return at::cat({reduced("max"), reduced("mean")}, 1);
}

}  // namespace pointveil
