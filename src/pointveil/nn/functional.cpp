#include "pointveil/nn/functional.h"

#include "pointveil/core/context.h"
#include "pointveil/core/error.h"
#include "pointveil/nn/cpu/kernels.h"
#include "pointveil/nn/norm_statistics.h"
#include "pointveil/nn/precision.h"

namespace pointveil::nn {
namespace {

void check_linear(std::string_view op, const Tensor& x, const Tensor& weight, const Tensor& bias) {
  if (x.dim() < 1 || weight.dim() != 2 || x.size(-1) != weight.size(1) || x.numel() == 0) {
    throw Error("{}: cannot multiply x {} by weight {}", op, x.sizes(), weight.sizes());
  }
  const int64_t rows = x.numel() / x.size(-1);
  const bool fits = !bias.defined() || (bias.dim() > 0 && bias.size(-1) == weight.size(0) &&
                                        rows % (bias.numel() / weight.size(0)) == 0);
  if (!fits) {
    throw Error("{}: bias {} does not fit x {} and weight {}", op, bias.sizes(), x.sizes(),
                weight.sizes());
  }
}

Tensor as_rows(const Tensor& x) { return x.reshape({-1, x.size(-1)}).contiguous(); }

/// Gives `rows` [R, O] the leading dimensions of `x`.
Tensor shaped_like(const Tensor& x, const Tensor& rows) {
  return x.dim() == 2 ? rows : rows.unflatten(0, x.sizes().slice(0, x.dim() - 1));
}

Tensor reference_linear(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  const auto rounded = [&](const Tensor& values) {
    if (precision_for(weight) == Precision::kFp32) return values;
    // A GPU is fast only if the GEMM itself is bf16, which rounds its result too.
    return x.is_cpu() ? values.to(at::kBFloat16).type_as(values) : values.to(at::kBFloat16);
  };
  Tensor result = at::linear(rounded(x), rounded(weight)).type_as(x);
  if (!bias.defined()) return result;
  const Tensor group_biases = bias.reshape({-1, 1, weight.size(0)});
  return (result.reshape({group_biases.size(0), -1, weight.size(0)}) + group_biases)
      .view_as(result);
}

Tensor activate(const Tensor& x, Activation activation) {
  if (activation == Activation::kNone) return x;
  return activation == Activation::kRelu ? at::relu(x) : at::gelu(x);
}

/// The count, sum and sum of squares of the rows: float64 [3, C].
Tensor reference_moments(const Tensor& rows, const Tensor& multiplicity) {
  const Tensor row_weights = multiplicity.defined() ? multiplicity.type_as(rows)
                                                    : at::ones({rows.size(0)}, rows.options());
  const Tensor pivot = rows.detach().mean(0);  // so that a large mean does not swamp the variance
  const Tensor centred = rows - pivot;
  const Tensor count = row_weights.sum(at::kDouble).expand_as(pivot);
  const Tensor centred_sum = row_weights.matmul(centred).to(at::kDouble);
  const Tensor sum = centred_sum + count * pivot;
  return at::stack(
      {count, sum, row_weights.matmul(centred.square()) + pivot * (centred_sum + sum)});
}

/// ATen's batch norm. It is one kernel on a GPU, but supports neither several ranks nor
/// multiplicities.
Tensor aten_batch_norm(const Tensor& rows, const NormState& state, bool training) {
  // Autograd saves the running statistics although it does not need them, and would refuse the
  // backward pass if it saw them change. A replay must not update them, so it gets copies.
  const auto untracked = [](const Tensor& running) -> Tensor {
    return context().replaying ? running.clone() : running.variable_data();
  };
  Tensor mean = untracked(state.running_mean);
  Tensor variance = untracked(state.running_var);
  return std::get<0>(at::_native_batch_norm_legit(rows, state.weight, state.bias, mean, variance,
                                                  training, state.options.momentum,
                                                  state.options.epsilon));
}

Tensor reference_batch_norm(const Tensor& rows, const NormState& state, bool training,
                            const Tensor& multiplicity) {
  const Statistics statistics =
      training ? Statistics::of_batch(reference_moments(rows, multiplicity), state)
               : Statistics{state.running_mean, state.running_var};
  const Tensor scale =
      state.weight * at::rsqrt(statistics.variance + state.options.epsilon).type_as(rows);
  return (rows - statistics.mean.type_as(rows)) * scale + state.bias;
}

}  // namespace

Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  check_linear("linear", x, weight, bias);
  if constexpr (kHasCpuKernels) {
    if (suits_cpu_kernels(x)) return shaped_like(x, cpu::linear(as_rows(x), weight, bias));
  }
  return reference_linear(x, weight, bias);
}

Tensor linear_gelu(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  check_linear("linear_gelu", x, weight, bias);
  if (bias.dim() != 1) throw Error("linear_gelu: bias must be [O], but is {}", bias.sizes());
  if constexpr (kHasCpuKernels) {
    if (suits_cpu_kernels(x)) return shaped_like(x, cpu::linear_gelu(as_rows(x), weight, bias));
  }
  return at::gelu(reference_linear(x, weight, bias));
}

Tensor linear_max(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  check_linear("linear_max", x, weight, bias);
  if (x.dim() != 3) throw Error("linear_max: x must be [G, k, I], but is {}", x.sizes());
  if constexpr (kHasCpuKernels) {
    if (suits_cpu_kernels(x)) return cpu::linear_max(x.contiguous(), weight) + bias;
  }
  return std::get<0>(reference_linear(x, weight, bias).max(1));
}

Tensor group_max(const Tensor& x, const Tensor& groups) {
  if (x.dim() != 2 || groups.dim() != 2 || groups.numel() == 0 ||
      groups.scalar_type() != at::kLong) {
    throw Error("group_max: needs x [R, C] and int64 groups [G, k], but got {} and {}", x.sizes(),
                groups.sizes());
  }
  if constexpr (kHasCpuKernels) {
    if (suits_cpu_kernels(x)) return cpu::group_max(x.contiguous(), groups.contiguous());
  }
  return std::get<0>(gather_rows(x, groups).max(1));
}

Tensor attention(const Tensor& qkv, int64_t heads, int64_t first_query) {
  if (qkv.dim() != 3 || heads < 1 || qkv.size(2) % (3 * heads) != 0 || first_query < 0 ||
      first_query >= qkv.size(1)) {
    throw Error("attention: qkv {} does not fit {} heads and queries from token {}", qkv.sizes(),
                heads, first_query);
  }
  if constexpr (kHasCpuKernels) {
    if (suits_cpu_kernels(qkv) && qkv.size(1) <= cpu::kMaxAttentionTokens) {
      return cpu::attention(qkv.contiguous(), heads, first_query);
    }
  }
  const auto parts = qkv.chunk(3, 2);
  return cross_attention(parts[0].slice(1, first_query), parts[1], parts[2], heads);
}

Tensor cross_attention(const Tensor& q, const Tensor& k, const Tensor& v, int64_t heads,
                       double dropout_rate) {
  if (q.dim() != 3 || k.dim() != 3 || v.sizes() != k.sizes() || q.size(0) != k.size(0) ||
      q.size(2) != k.size(2) || heads < 1 || q.size(2) % heads != 0) {
    throw Error("cross_attention: q {}, k {} and v {} do not fit {} heads", q.sizes(), k.sizes(),
                v.sizes(), heads);
  }
  const auto split_heads = [&](const Tensor& x) {
    return x.unflatten(2, {heads, -1}).transpose(1, 2);
  };
  const auto merge_heads = [](const Tensor& x) { return x.transpose(1, 2).flatten(2); };
  // ATen's attention dropout would use its global generator, not the keyed stream.
  const Tensor mask =
      dropout_scale({q.size(0), heads, q.size(1), k.size(1)}, dropout_rate, q.options());
  if (!mask.defined())
    return merge_heads(
        at::scaled_dot_product_attention(split_heads(q), split_heads(k), split_heads(v)));
  const Tensor logits =
      split_heads(q / std::sqrt(q.size(2) / heads)).matmul(split_heads(k).transpose(2, 3));
  return merge_heads((logits.softmax(3) * mask).matmul(split_heads(v)));
}

Tensor batch_norm(const Tensor& x, const NormState& state, bool training, Activation activation,
                  const Tensor& multiplicity) {
  if (x.dim() < 2 || x.size(-1) != state.weight.numel() || x.numel() == 0 ||
      (multiplicity.defined() && multiplicity.numel() * x.size(-1) != x.numel())) {
    throw Error(
        "batch_norm: x {} must have {} channels, at least one row, and one multiplicity for each "
        "row if any is given",
        x.sizes(), state.weight.numel());
  }
  if constexpr (kHasCpuKernels) {
    if (suits_cpu_kernels(x)) {
      return shaped_like(x, cpu::batch_norm(as_rows(x), state, training, activation, multiplicity));
    }
  }
  const Tensor rows = as_rows(x);
  const bool suits_aten = !training || (context().collective->size() == 1 &&
                                        !multiplicity.defined() && rows.size(0) > 1);
  const Tensor normalised = suits_aten && !x.is_cpu()
                                ? aten_batch_norm(rows, state, training)
                                : reference_batch_norm(rows, state, training, multiplicity);
  return shaped_like(x, activate(normalised, activation));
}

Tensor dropout_scale(at::IntArrayRef shape, double rate, const at::TensorOptions& options) {
  Random* const random = context().dropout;
  if (rate == 0 || random == nullptr) return {};
  const Tensor mask = at::empty(shape, options.dtype(at::kFloat))
                          .bernoulli_(1 - rate, random->generator(options.device()));
  return mask.div_(1 - rate).to(options);
}

Tensor drop_path(const Tensor& branch, double rate) {
  Random* const random = context().dropout;
  if (rate == 0 || random == nullptr) return branch;
  std::vector<int64_t> shape(branch.dim(), 1);
  shape[0] = branch.size(0);
  const Tensor scale = at::empty(shape, at::kDouble);
  for (double& value : elements<double>(scale))
    value = random->uniform() < rate ? 0 : 1 / (1 - rate);
  return branch * scale.to(branch.options());
}

}  // namespace pointveil::nn
