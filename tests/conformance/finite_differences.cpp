#include <torch/library.h>

#include "conformance/checks.h"
#include "support/scenes.h"
#include "support/ties.h"

namespace pointveil::test {
namespace {

constexpr auto kHookKey = c10::DispatchKey::TESTING_ONLY_GenericMode;

/// Evaluates a loss as the smooth function whose derivative autograd computes. The first evaluation
/// records which ReLUs are on, where the maxima are, and the value of each stop-gradient
/// (`detach`). Later ones replay those. Models compute in float32, where a step that is long enough
/// to outweigh rounding would otherwise cross many kinks.
class SmoothLoss {
 public:
  Tensor operator()(Task& task, const Batch& batch) {
    active_ = this;
    next_ = 0;
    const ContextScope unfused({.reference = true});  // a fused kernel would hide its ReLU
    const c10::impl::IncludeDispatchKeyGuard hooked(kHookKey);
    return total_loss(task, batch);
  }

  // LibTorch's dispatcher calls these in place of its ops.

  static Tensor detach(const Tensor& x) {
    const c10::impl::ExcludeDispatchKeyGuard unhooked(kHookKey);
    return has_gradient(x) ? first_value_of(x.detach()) : x.detach();
  }
  static Tensor relu(const Tensor& x) {
    const c10::impl::ExcludeDispatchKeyGuard unhooked(kHookKey);
    return has_gradient(x) ? x * first_value_of(x > 0) : x.relu();
  }
  static std::tuple<Tensor, Tensor> max(const Tensor& x, int64_t dim, bool keepdim) {
    const c10::impl::ExcludeDispatchKeyGuard unhooked(kHookKey);
    if (!has_gradient(x)) return x.max(dim, keepdim);
    const Tensor indices = first_value_of(x.argmax(dim, /*keepdim=*/true));
    const Tensor values = x.gather(dim, indices);
    if (keepdim) return {values, indices};
    return {values.squeeze(dim), indices.squeeze(dim)};
  }

 private:
  /// False within a custom autograd function, whose backward pass is itself under test.
  static bool has_gradient(const Tensor& x) {
    return at::GradMode::is_enabled() && x.requires_grad();
  }
  static Tensor first_value_of(const Tensor& value) {
    Tensors& recorded = active_->recorded_;
    if (active_->next_ == recorded.size()) recorded.push_back(value.clone());
    return recorded[active_->next_++].clone();
  }

  static inline SmoothLoss* active_ = nullptr;
  Tensors recorded_;
  size_t next_ = 0;
};

TORCH_LIBRARY_IMPL(_, TESTING_ONLY_GenericMode, library) {
  library.fallback(torch::CppFunction::makeFallthrough());
}

TORCH_LIBRARY_IMPL(aten, TESTING_ONLY_GenericMode, library) {
  library.impl("detach", SmoothLoss::detach);
  library.impl("relu", SmoothLoss::relu);
  library.impl("max.dim", SmoothLoss::max);
}

/// The trainable parameters of each of the task's children, such as "encoder" and "head". They are
/// checked apart, so that a large gradient in one does not hide a wrong one in another.
std::map<std::string, Tensors> parameters_by_child(const Task& task) {
  std::map<std::string, Tensors> groups;
  for (const auto& parameter : task.named_parameters()) {
    const std::string& path = parameter.key();
    if (parameter->requires_grad()) groups[path.substr(0, path.find('.'))].push_back(*parameter);
  }
  return groups;
}

/// The central difference of `loss` as `parameters` move along `direction`. It restores them.
double central_difference(const std::function<double()>& loss, const Tensors& parameters,
                          const Tensors& direction, double step) {
  Tensors originals;
  for (const Tensor& parameter : parameters) originals.push_back(parameter.detach().clone());
  const auto move_by = [&](double distance) {
    for (size_t i = 0; i < parameters.size(); ++i)
      parameters[i].detach().copy_(originals[i].add(direction[i], distance));
  };
  move_by(step);
  const double ahead = loss();
  move_by(-step);
  const double behind = loss();
  move_by(0);
  return (ahead - behind) / (2 * step);
}

}  // namespace

void check_finite_differences(const TinyRun& run) {
  // A long step meets curvature and a short one is lost in rounding. The right length differs
  // between models, so it is enough that one of these agrees.
  constexpr std::array kSteps{1e-4, 2e-5, 5e-4, 4e-6, 2e-3};
  constexpr double kTolerance = 0.01;  // of the gradient's norm, which is the RMS of the slope
  constexpr double kRounding = 1e-4;   // of the loss, for a child whose gradient is next to nothing
  constexpr int64_t kDirections = 2;

  const std::shared_ptr<Task> task = run.initialised_task();
  const Batch batch = prepared(*task, run.clouds(0));
  // Weights that start at zero would hide some gradients, and put LayerNorms at their singularity.
  Random noise("noise");
  for (Tensor& parameter : task->parameters()) {
    parameter.detach().add_(normal(parameter.sizes(), noise), 0.05);
    parameter.mutable_grad() = at::zeros_like(parameter);
  }
  SmoothLoss smooth_loss;
  const Tensor initial_loss = smooth_loss(*task, batch);
  initial_loss.backward();
  const auto loss = [&] { return smooth_loss(*task, batch).item<double>(); };

  for (const auto& [child, parameters] : parameters_by_child(*task)) {
    for (int64_t draw = 0; draw < kDirections; ++draw) {
      Random random(child, {draw});
      Tensors direction;
      double slope = 0;
      double squared_norm = 0;
      for (const Tensor& parameter : parameters) {
        direction.push_back(normal(parameter.sizes(), random));
        slope += (parameter.grad() * direction.back()).sum().item<double>();
        squared_norm += parameter.grad().square().sum().item<double>();
      }
      const double allowed =
          kTolerance * std::sqrt(squared_norm) + kRounding * std::abs(initial_loss.item<double>());
      std::vector<double> differences;
      const bool agrees = std::ranges::any_of(kSteps, [&](double step) {
        differences.push_back(central_difference(loss, parameters, direction, step));
        return std::abs(differences.back() - slope) <= allowed;
      });
      EXPECT_TRUE(agrees) << fmt::format(
          "the gradient of '{}' gives a slope of {:.4g} ± {:.2g}, and finite differences {::.4g}",
          child, slope, allowed, differences);
    }
  }
}

}  // namespace pointveil::test
