#include "pointveil/data/sampler.h"

namespace pointveil::data {

std::vector<Sampler::Draw> Sampler::draws(int64_t index) const {
  const int64_t step = index / parts;
  const int64_t part = rank * parts + index % parts;
  const auto start_of = [&](int64_t i) { return batch * i / (ranks * parts); };

  std::vector<Draw> all;
  Tensor order;
  for (int64_t slot = start_of(part); slot < start_of(part + 1); ++slot) {
    const int64_t position = step * batch + slot;
    if (!order.defined() || position % items == 0)
      order = Random("epoch", {seed, position / items}).permutation(items);
    all.push_back(
        {elements<int64_t>(order)[position % items], Random("sample", {seed, step, slot})});
  }
  return all;
}

Batch Sampler::make(int64_t index, const Prepare& prepare) const {
  std::vector<Sample> samples;
  for (Draw& draw : draws(index)) samples.push_back(prepare(draw.item, draw.random));
  return Batch(samples);
}

}  // namespace pointveil::data
