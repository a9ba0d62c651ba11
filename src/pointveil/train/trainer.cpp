#include "pointveil/train/trainer.h"

#include <torch/utils.h>

#include <cmath>

#include "pointveil/nn/layers.h"

namespace pointveil {
namespace {

/// A copy of a module's buffers, such as batch norm's running statistics. A forward pass changes
/// them before it is known whether the step is finite.
class BufferSnapshot {
 public:
  explicit BufferSnapshot(const nn::Module& model) : buffers_(model.buffers()) {
    for (const Tensor& buffer : buffers_) copies_.push_back(buffer.clone());
  }
  void restore() const {
    for (size_t i = 0; i < buffers_.size(); ++i) buffers_[i].copy_(copies_[i]);
  }
  const std::vector<Tensor>& current() const { return buffers_; }

 private:
  std::vector<Tensor> buffers_;
  std::vector<Tensor> copies_;
};

/// The L2 norm of all the tensors together. It is not finite if any element is not.
double norm_of(const std::vector<Tensor>& tensors) {
  std::vector<Tensor> squares;
  for (const Tensor& tensor : tensors) {
    const Tensor flat = tensor.flatten().to(at::kFloat);
    squares.push_back(flat.dot(flat));
  }
  return squares.empty() ? 0 : std::sqrt(at::stack(squares).sum(at::kDouble).item<double>());
}

/// All-reduces the tensors in buckets, as DDP does, because each message has a fixed cost.
void all_reduce_in_buckets(const std::vector<Tensor>& tensors, Collective& ranks) {
  constexpr int64_t kBucketValues = 1 << 23;
  std::vector<Tensor> bucket;
  std::vector<int64_t> sizes;
  for (int64_t values = 0; const Tensor& tensor : tensors) {
    bucket.push_back(tensor.view(-1));
    values += sizes.emplace_back(tensor.numel());
    if (values < kBucketValues && &tensor != &tensors.back()) continue;
    const Tensor joined = at::cat(bucket);
    ranks.sum(joined);
    at::_foreach_copy_(bucket, joined.split_with_sizes(sizes));
    bucket.clear();
    sizes.clear();
    values = 0;
  }
}

auto learning_rate_scales(const Task& task, const TrainOptions& options) {
  return [&](const std::string& path) {
    return task.learning_rate_scale(path) * options.adaptation_rate *
           (path.starts_with("encoder.") ? options.pretrained_rate : 1);
  };
}

/// Adam and Muon take steps of one size however small the gradient, so they move a model that
/// already fits its labels. With this epsilon, Adam's steps shrink with the gradient, as SGD's do.
constexpr double kGentleEpsilon = 0.1;

bool uses_muon(const TrainOptions& options) {
  return options.optimiser == "muon" && !options.adapts_gently();
}

void freeze_batch_norms(Task& task) {
  for (const auto& module : task.modules(/*include_self=*/false)) {
    if (module->as<nn::BatchNorm>() != nullptr) module->eval();
  }
}

Task& moved_to_device(Task& task) {
  task.to(context().device);
  return task;
}

}  // namespace

Trainer::Trainer(Task& task, const TrainOptions& options, int64_t samples)
    : task_(moved_to_device(task)),
      options_(options),
      schedule_(options, samples),
      optimiser_(task, options.adapts_gently() ? 0 : options.weight_decay, options.decay_all,
                 learning_rate_scales(task, options),
                 /*leaves_kernels=*/uses_muon(options)) {
  if (uses_muon(options))
    muon_.emplace(task, options.weight_decay, learning_rate_scales(task, options));
}

/// Runs `work` for one micro-batch of the current step. Its dropout is keyed by (seed, step, rank,
/// micro-batch).
template <typename Work>
auto Trainer::in_context(int64_t micro_batch, const Work& work) const {
  Random dropout("dropout", {options_.seed, steps_done(), ranks().rank(), micro_batch});
  Context step_context = context_;
  step_context.dropout = &dropout;
  step_context.recompute = options_.recompute;
  const ContextScope scope(step_context);
  return work();
}

StepResult Trainer::step(BatchSource& batches) {
  std::vector<Batch> micro_batches;
  while (std::ssize(micro_batches) < parts()) micro_batches.push_back(batches.next());

  task_.train();
  if (options_.adapts_gently()) freeze_batch_norms(task_);
  const BufferSnapshot buffers(task_);
  StepResult result = accumulate_gradients(micro_batches);
  result.rate = schedule_.learning_rate(steps_done());
  result.gradient_norm = norm_of(optimiser_.gradients());
  result.skipped = !std::isfinite(result.loss + result.gradient_norm + norm_of(buffers.current()));

  steps_done_.add_(1);
  if (result.skipped) {
    buffers.restore();
    steps_skipped_.add_(1);
  } else {
    if (options_.clip > 0 && result.gradient_norm > options_.clip) {
      at::_foreach_mul_(optimiser_.gradients(), options_.clip / result.gradient_norm);
    }
    optimiser_.update(result.rate, schedule_.momentum(steps_done() - 1), options_.beta2,
                      options_.adapts_gently() ? kGentleEpsilon : AdamW::kEpsilon);
    if (muon_) muon_->update(result.rate);
    const torch::NoGradGuard no_grad;
    task_.after_update(schedule_.steps());
  }
  return result;
}

StepResult Trainer::accumulate_gradients(const std::vector<Batch>& micro_batches) {
  optimiser_.clear_gradients();
  const bool is_single_batch = micro_batches.size() == 1;
  LossCounts counts = is_single_batch ? LossCounts() : count_terms(micro_batches);
  StepResult result;
  std::map<std::string, double> weights;
  for (int64_t i = 0; i < std::ssize(micro_batches); ++i) {
    const Losses losses = in_context(i, [&] { return task_.losses(micro_batches[i]); });
    if (is_single_batch) {
      for (const auto& [name, loss] : losses) counts[name] = loss.count;
      sum_over_ranks(counts);
    }
    Tensor total = at::zeros({}, context_.device);
    for (const auto& [name, loss] : losses) {
      const Tensor contribution = loss.sum / (counts.at(name) > 0 ? counts.at(name) : 1);
      total = total + loss.weight * contribution;
      result.means[name] += contribution.item<double>();
      weights[name] = loss.weight;
    }
    total.backward();
  }
  // Each loss was divided by its count over all ranks, so the sum is the whole batch's average.
  if (ranks().size() > 1) all_reduce_in_buckets(optimiser_.gradients(), ranks());
  sum_over_ranks(result.means);
  for (const auto& [name, mean] : result.means) {
    result.loss += weights[name] * mean;
    if (weights[name] == 0) result.measures[name] = mean;
  }
  std::erase_if(result.means, [&](const auto& entry) { return weights[entry.first] == 0; });
  return result;
}

LossCounts Trainer::count_terms(const std::vector<Batch>& micro_batches) {
  const BufferSnapshot buffers(task_);
  LossCounts counts;
  for (int64_t i = 0; i < std::ssize(micro_batches); ++i) {
    for (const auto& [name, count] :
         in_context(i, [&] { return task_.counts(micro_batches[i]); })) {
      counts[name] += count;
    }
  }
  buffers.restore();
  sum_over_ranks(counts);
  return counts;
}

void Trainer::sum_over_ranks(std::map<std::string, double>& values) const {
  std::vector<double> all;
  for (const auto& entry : values) all.push_back(entry.second);
  ranks().sum(at::from_blob(all.data(), {std::ssize(all)}, at::kDouble));
  for (size_t i = 0; auto& entry : values) entry.second = all[i++];
}

NamedTensors Trainer::state() const {
  NamedTensors all{{"steps_done", steps_done_}, {"steps_skipped", steps_skipped_}};
  for (const auto& [name, tensor] : task_.weights()) all["model." + name] = tensor;
  for (const auto& [name, tensor] : optimiser_.state()) all["optimiser." + name] = tensor;
  for (const auto& [name, tensor] : muon_ ? muon_->state() : NamedTensors())
    all["optimiser." + name] = tensor;
  return all;
}

}  // namespace pointveil
