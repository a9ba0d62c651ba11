#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "pointveil/core/collective.h"
#include "pointveil/core/context.h"
#include "pointveil/core/error.h"
#include "pointveil/core/files.h"
#include "pointveil/core/random.h"

namespace pointveil::test {

using Tensors = std::vector<Tensor>;
using Function = std::function<Tensor(const Tensors&)>;

/// Float32, drawn from a standard normal.
Tensor normal(at::IntArrayRef shape, Random& random);

std::vector<int64_t> as_vector(const Tensor& values);

/// Whether no element differs by more than `tolerance` times the largest that is expected.
testing::AssertionResult near(const Tensor& actual, const Tensor& expected,
                              double tolerance = 1e-5);

/// Matches a callable that throws an `Error` whose message has this part.
inline auto fails_with(const std::string& part) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(part));
}

/// Runs `check` with each instruction set that the kernels are built for and this machine has.
void for_each_target(const std::function<void()>& check);

/// Runs `check` with the references, with the GPU's kernels run on the CPU, and then as
/// `for_each_target` does.
void for_each_back_end(const std::function<void()>& check);

/// The output of `function`, followed by the gradient of each input under fixed random weights.
Tensors output_and_gradients(const Function& function, const Tensors& inputs);

/// The one check of a differentiable op. Its kernels, on every target, must give the output and
/// gradients of its reference, and the reference's gradients must match finite differences.
void check_differentiable(const Function& function, const Tensors& inputs, double tolerance = 2e-5);

/// Runs `work` on two threads that are each other's ranks.
void on_two_ranks(const std::function<void(int64_t rank)>& work);

/// A new folder that goes with this object.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  /// Makes the file and its folders.
  Path write(const Path& relative, std::string_view content) const;

  Path path;
};

}  // namespace pointveil::test
