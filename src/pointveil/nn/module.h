#pragma once

#include <torch/nn/module.h>

#include <memory>
#include <string>
#include <vector>

#include "pointveil/core/random.h"
#include "pointveil/core/tensor.h"

namespace pointveil::nn {

/// The base of every layer and model. Building one allocates its weights without drawing them, so
/// call either `initialise` or `load_weights` before use. Both leave it on `context().device`.
class Module : public torch::nn::Module {
 public:
  /// Draws every weight. A module's draw is keyed by the seed and its path, so adding a layer
  /// leaves the others as they were.
  void initialise(int64_t seed);

  /// Parameters and buffers by path. They share memory with the module.
  NamedTensors weights() const;
  /// Copies all of `given` or nothing: an error names any missing, extra or misshapen tensor.
  void load_weights(const NamedTensors& given);

  int64_t parameter_count() const;
  /// The multiply-adds that one row costs in all the linear layers.
  int64_t multiply_adds_per_row() const;

 protected:
  /// Draws this module's own parameters, not its children's. The outermost module draws last.
  virtual void reset_parameters(Random& /*random*/) {}

  /// Builds a child. A dot in `path` nests it, as in "blocks.0". The child lives as long as this.
  template <typename Child, typename... Args>
  Child& add(const std::string& path, Args&&... args) {
    auto child = std::make_shared<Child>(std::forward<Args>(args)...);
    adopt(path, child);
    return *child;
  }
  void adopt(const std::string& path, const std::shared_ptr<Module>& child);
};

/// Copies `given` into the tensors of `targets`, as `Module::load_weights` does.
void copy_all(const NamedTensors& given, const NamedTensors& targets);

}  // namespace pointveil::nn
