#pragma once

#include "pointveil/core/tensor.h"

namespace pointveil {

/// The processes that train one model together.
class Collective {
 public:
  virtual ~Collective() = default;
  virtual int64_t rank() const = 0;
  virtual int64_t size() const = 0;
  /// Replaces `values` with their sum over the ranks. All ranks call it in the same order.
  virtual void sum(const Tensor& values) = 0;
};

/// A process on its own.
inline Collective& single_process() {
  class Alone final : public Collective {
    int64_t rank() const override { return 0; }
    int64_t size() const override { return 1; }
    void sum(const Tensor& /*values*/) override {}
  };
  static Alone alone;
  return alone;
}

}  // namespace pointveil
