#include "pointveil/data/sample_stream.h"

#include <vector>

namespace pointveil::data {

Batch SampleStream::make(int64_t index, const Prepare& prepare) const {
  const int64_t step = index / parts;
  const int64_t share = rank * parts + index % parts;
  const auto start_of = [&](int64_t i) { return batch * i / (ranks * parts); };

  std::vector<Sample> samples;
  Tensor order;
  for (int64_t place = start_of(share); place < start_of(share + 1); ++place) {
    const int64_t position = step * batch + place;
    if (!order.defined() || position % items == 0) {
      order = Random("epoch", {seed, position / items}).permutation(items);
    }
    Random random("sample", {seed, step, place});
    samples.push_back(prepare(elements<int64_t>(order)[position % items], random));
  }
  return Batch(samples);
}

}  // namespace pointveil::data
