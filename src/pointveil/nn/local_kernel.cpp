#include "pointveil/nn/local_kernel.h"

#include "pointveil/nn/saved.h"

namespace pointveil::nn {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// `t` holds q, k, v, tables, rows, bins, the dropout mask and the attention weights.
LocalProblem problem_of(const variable_list& t) {
  return {.in = LocalKernel::pointers_to({t[0], t[1], t[2], t[3]}),
          .rows = t[4].data_ptr<int64_t>(),
          .bins = t[5].data_ptr<int16_t>(),
          .dropout_mask = t[6].defined() ? t[6].data_ptr<float>() : nullptr,
          .weights = t[7].data_ptr<float>(),
          .queries = t[7].size(0),
          .neighbours = t[7].size(1),
          .heads = t[7].size(2),
          .width = t[0].size(1),
          .table_rows = t[3].size(2)};
}

struct LocalAttention : torch::autograd::Function<LocalAttention> {
  static Tensor forward(AutogradContext* ctx, const Tensor& q, const Tensor& k, const Tensor& v,
                        const Tensor& tables, const Neighbourhood* neighbourhood, int64_t heads,
                        const Tensor* dropout_mask, LocalKernel kernel) {
    const variable_list tensors{
        q,
        k,
        v,
        tables,
        neighbourhood->rows.contiguous(),
        neighbourhood->bins.contiguous(),
        dropout_mask->defined() ? dropout_mask->contiguous() : Tensor(),
        at::empty({q.size(0), neighbourhood->rows.size(1), heads}, q.options())};
    Tensor out = at::empty_like(q);
    kernel.forward(problem_of(tensors), out);
    ctx->save_for_backward(tensors);
    save(ctx, kernel);
    return out;
  }

  static variable_list backward(AutogradContext* ctx, const variable_list& gradients) {
    const variable_list tensors = ctx->get_saved_variables();
    const auto [grad_q, grad_k, grad_v, grad_tables] = saved<LocalKernel>(ctx).backward(
        problem_of(tensors), {tensors[0], tensors[1], tensors[2], tensors[3]},
        gradients[0].contiguous(), at::empty_like(tensors[7]));
    return {grad_q, grad_k, grad_v, grad_tables, {}, {}, {}, {}};
  }
};

}  // namespace

Tensor LocalKernel::operator()(const Operands& in, const Neighbourhood& neighbourhood,
                               int64_t heads, const Tensor& dropout_mask) const {
  return LocalAttention::apply(in[0].contiguous(), in[1].contiguous(), in[2].contiguous(),
                               in[3].contiguous(), &neighbourhood, heads, &dropout_mask, *this);
}

LocalOperands LocalKernel::pointers_to(const Operands& tensors) {
  return {tensors[0].data_ptr<float>(), tensors[1].data_ptr<float>(), tensors[2].data_ptr<float>(),
          tensors[3].data_ptr<float>()};
}

}  // namespace pointveil::nn
