#include "pointveil/nn/module.h"

#include <torch/utils.h>

#include "pointveil/core/context.h"
#include "pointveil/core/error.h"

namespace pointveil::nn {
namespace {

/// "label: a, b, c and 12 more"
std::string listed(std::string_view label, const std::vector<std::string>& names) {
  constexpr size_t kShown = 5;
  const auto shown = std::span(names).first(std::min(names.size(), kShown));
  const size_t rest = names.size() - shown.size();
  return fmt::format("\n  {}: {}{}", label, fmt::join(shown, ", "),
                     rest > 0 ? fmt::format(" and {} more", rest) : "");
}

}  // namespace

void Module::initialise(int64_t seed) {
  const torch::NoGradGuard no_grad;
  to(at::kCPU);  // so that every device begins with the same weights
  for (const auto& child : named_modules("", /*include_self=*/false)) {
    Random random("weights of " + child.key(), {seed});
    dynamic_cast<Module&>(*child.value()).reset_parameters(random);
  }
  Random root_random("weights", {seed});
  reset_parameters(root_random);
  to(context().device);
}

NamedTensors Module::weights() const {
  NamedTensors all;
  for (const auto& parameter : named_parameters()) all[parameter.key()] = parameter.value();
  for (const auto& buffer : named_buffers()) all[buffer.key()] = buffer.value();
  return all;
}

void Module::load_weights(const NamedTensors& given) {
  copy_tensors(given, weights());
  to(context().device);
}

int64_t Module::parameter_count() const {
  int64_t count = 0;
  for (const Tensor& parameter : parameters()) count += parameter.numel();
  return count;
}

int64_t Module::multiply_adds_per_row() const {
  int64_t count = 0;
  for (const Tensor& parameter : parameters())
    count += parameter.dim() == 2 ? parameter.numel() : 0;
  return count;
}

void Module::adopt(const std::string& path, const std::shared_ptr<Module>& child) {
  const size_t dot = path.find('.');
  if (dot == std::string::npos) {
    register_module(path, child);
    return;
  }
  const std::string group = path.substr(0, dot);
  if (!named_children().contains(group)) register_module(group, std::make_shared<Module>());
  dynamic_cast<Module&>(*named_children()[group]).adopt(path.substr(dot + 1), child);
}

void copy_tensors(const NamedTensors& given, const NamedTensors& targets) {
  std::map<std::string, std::vector<std::string>> problems;
  for (const auto& [name, target] : targets) {
    const auto source = given.find(name);
    if (source == given.end()) {
      problems["missing"].push_back(name);
    } else if (source->second.sizes() != target.sizes()) {
      problems["of the wrong shape"].push_back(
          fmt::format("{} is {}, not {}", name, source->second.sizes(), target.sizes()));
    } else if (!source->second.isfinite().all().item<bool>()) {
      problems["not finite"].push_back(name);
    }
  }
  for (const auto& entry : given) {
    if (!targets.contains(entry.first)) problems["unexpected"].push_back(entry.first);
  }
  if (!problems.empty()) {
    std::string report;
    for (const auto& [label, names] : problems) report += listed(label, names);
    throw Error("its tensors do not fit the model, so none was loaded{}", report);
  }
  const torch::NoGradGuard no_grad;
  for (const auto& [name, target] : targets) target.copy_(given.at(name));
}

}  // namespace pointveil::nn
