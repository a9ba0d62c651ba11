#include "pointveil/nn/local_kernel.h"

#include "pointveil/nn/saved.h"

namespace pointveil::nn {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// From q, k, v, tables, rows, bins, kept and weights.
LocalProblem problem_of(const variable_list& t) {
  return {.in = LocalKernel::pointers_to({t[0], t[1], t[2], t[3]}),
          .rows = t[4].data_ptr<int64_t>(),
          .bins = t[5].data_ptr<int16_t>(),
          .kept = t[6].defined() ? t[6].data_ptr<float>() : nullptr,
          .weights = t[7].data_ptr<float>(),
          .queries = t[7].size(0),
          .neighbours = t[7].size(1),
          .heads = t[7].size(2),
          .width = t[0].size(1),
          .table_rows = t[3].size(2)};
}

struct LocalAttention : torch::autograd::Function<LocalAttention> {
  static Tensor forward(AutogradContext* ctx, const Tensor& q, const Tensor& k, const Tensor& v,
                        const Tensor& tables, const Neighbourhood* around, int64_t heads,
                        const Tensor* kept, LocalKernel kernel) {
    const variable_list all{q,
                            k,
                            v,
                            tables,
                            around->rows.contiguous(),
                            around->bins.contiguous(),
                            kept->defined() ? kept->contiguous() : Tensor(),
                            at::empty({q.size(0), around->rows.size(1), heads}, q.options())};
    Tensor out = at::empty_like(q);
    kernel.forward(problem_of(all), out);
    ctx->save_for_backward(all);
    save(ctx, kernel);
    return out;
  }

  static variable_list backward(AutogradContext* ctx, const variable_list& gradients) {
    const variable_list all = ctx->get_saved_variables();
    const auto [of_q, of_k, of_v, of_tables] =
        saved<LocalKernel>(ctx).backward(problem_of(all), {all[0], all[1], all[2], all[3]},
                                         gradients[0].contiguous(), at::empty_like(all[7]));
    return {of_q, of_k, of_v, of_tables, {}, {}, {}, {}};
  }
};

}  // namespace

Tensor LocalKernel::operator()(const Operands& in, const Neighbourhood& around, int64_t heads,
                               const Tensor& kept) const {
  return LocalAttention::apply(in[0].contiguous(), in[1].contiguous(), in[2].contiguous(),
                               in[3].contiguous(), &around, heads, &kept, *this);
}

LocalOperands LocalKernel::pointers_to(const Operands& tensors) {
  return {tensors[0].data_ptr<float>(), tensors[1].data_ptr<float>(), tensors[2].data_ptr<float>(),
          tensors[3].data_ptr<float>()};
}

}  // namespace pointveil::nn
