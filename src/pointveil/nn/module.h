#pragma once

#include <torch/nn/module.h>

#include <memory>
#include <string>
#include <vector>

#include "pointveil/core/random.h"
#include "pointveil/core/tensor.h"

namespace pointveil::nn {

/// The base of every layer and model. The constructor allocates the weights but does not initialise
/// them, so call either `initialise` or `load_weights` before use. Both leave the module on
/// `context().device`.
class Module : public torch::nn::Module {
 public:
  /// Initialises every weight. Each module's random stream is keyed by the seed and its path, so
  /// adding a layer does not change the others' weights.
  void initialise(int64_t seed);

  /// Returns the state dict: parameters and buffers by path. They share memory with the module.
  NamedTensors weights() const;
  /// Loads a state dict strictly. If any tensor is missing, unexpected, of the wrong shape or not
  /// finite, it loads nothing and throws an error that names those tensors.
  void load_weights(const NamedTensors& given);

  int64_t parameter_count() const;
  /// Returns the multiply-adds that one input row costs in all the linear layers together.
  int64_t multiply_adds_per_row() const;

 protected:
  /// Initialises this module's own parameters, not its children's. The outermost module goes last.
  virtual void reset_parameters(Random& /*random*/) {}

  /// Constructs and registers a submodule, which lives as long as this module. A dot in `path`
  /// nests it, as in "blocks.0".
  template <typename Child, typename... Args>
  Child& add(const std::string& path, Args&&... args) {
    auto child = std::make_shared<Child>(std::forward<Args>(args)...);
    adopt(path, child);
    return *child;
  }
  /// Registers an existing module as a submodule.
  void adopt(const std::string& path, const std::shared_ptr<Module>& child);
};

/// Copies `given` into the tensors of `targets`, with the checks of `Module::load_weights`.
void copy_tensors(const NamedTensors& given, const NamedTensors& targets);

}  // namespace pointveil::nn
