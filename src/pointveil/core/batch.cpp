#include "pointveil/core/batch.h"

#include <vector>

#include "pointveil/core/context.h"
#include "pointveil/core/error.h"

namespace pointveil {

void Sample::add(const std::string& name, Tensor values) {
  if (!tensors_.emplace(name, std::move(values)).second) {
    throw Error("the sample already has a tensor named '{}'", name);
  }
}

void Sample::add_indices(const std::string& name, Tensor values, const std::string& target) {
  add(name, std::move(values));
  targets_[name] = target;
}

void Sample::nest(const std::string& name, const Sample& inner) {
  const std::string prefix = name + "/";
  for (const auto& [key, values] : inner.tensors_) add(prefix + key, values);
  for (const auto& [key, target] : inner.targets_) targets_[prefix + key] = prefix + target;
}

Batch::Batch(std::span<const Sample> samples) : size_(std::ssize(samples)) {
  if (samples.empty()) throw Error("a batch needs at least one sample");
  for (const auto& entry : samples.front().tensors_) {
    std::vector<Tensor> parts;
    std::vector<int64_t> starts{0};
    for (const Sample& sample : samples) {
      parts.push_back(sample.tensors_.at(entry.first));
      starts.push_back(starts.back() + parts.back().size(0));
    }
    columns_[entry.first] = {size_ == 1 ? parts[0].contiguous() : at::cat(parts),
                             at::tensor(starts)};
  }
  for (const auto& [name, target] : samples.front().targets_) {
    const auto starts = elements<int64_t>(offsets(name));
    const auto shifts = elements<int64_t>(offsets(target));
    for (int64_t i = 1; i < size_; ++i) {
      const Tensor rows = packed(name).slice(0, starts[i], starts[i + 1]);
      rows.add_(rows.ge(0).type_as(rows), shifts[i]);
    }
  }
  for (auto& entry : columns_) entry.second.values = on_device(entry.second.values);
}

const Tensor& Batch::packed(const std::string& name) const { return column(name).values; }

const Tensor& Batch::offsets(const std::string& name) const { return column(name).offsets; }

Tensor Batch::stacked(const std::string& name) const {
  const auto starts = elements<int64_t>(offsets(name));
  for (int64_t i = 1; i <= size_; ++i) {
    if (starts[i] != i * starts[1]) {
      throw Error("cannot stack '{}': the samples have different numbers of rows", name);
    }
  }
  return packed(name).unflatten(0, {size_, starts[1]});
}

Batch Batch::nested(const std::string& name) const {
  Batch inner(size_);
  for (const auto& [key, values] : columns_) {
    if (key.starts_with(name + "/")) inner.columns_[key.substr(name.size() + 1)] = values;
  }
  return inner;
}

const Batch::Column& Batch::column(const std::string& name) const {
  const auto entry = columns_.find(name);
  if (entry == columns_.end()) {
    throw Error("the batch has no tensor named '{}': was it prepared by this model?", name);
  }
  return entry->second;
}

}  // namespace pointveil
