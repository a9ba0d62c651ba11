#include "pointveil/core/collective.h"

#include "pointveil/core/context.h"

namespace pointveil {

int64_t Collective::total(int64_t value) {
  sum(at::from_blob(&value, {1}, at::kLong));
  return value;
}

void Collective::broadcast(const Tensor& values) {
  if (!is_leader()) values.detach().zero_();
  sum(values.detach());
}

std::vector<Json> Collective::gather(const Json& value) {
  if (size() == 1) return std::vector<Json>(1, value);
  barrier();
  const std::string text = to_text(value);
  const Tensor lengths = at::zeros({size()}, at::kLong);
  elements<int64_t>(lengths)[rank()] = std::ssize(text);
  sum(lengths);

  const Tensor bytes = at::zeros({lengths.sum().item<int64_t>()}, at::kByte);
  const auto texts =
      bytes.split_with_sizes({lengths.data_ptr<int64_t>(), static_cast<size_t>(size())});
  std::ranges::copy(text, texts[rank()].data_ptr<uint8_t>());
  sum(bytes);
  std::vector<Json> all;
  for (const Tensor& one : texts) all.push_back(Json::parse(elements<uint8_t>(one)));
  return all;
}

Collective& single_process() {
  class SingleProcess final : public Collective {
    int64_t rank() const override { return 0; }
    int64_t size() const override { return 1; }
    void sum(const Tensor& /*values*/) override {}
  };
  static SingleProcess alone;
  return alone;
}

Json run_on_leader(const std::function<Json()>& work) {
  Collective& ranks = *context().collective;
  Context alone = context();
  alone.collective = &single_process();
  const ContextScope scope(alone);
  return ranks.gather(ranks.is_leader() ? work() : Json()).front();
}

Json merged_over_ranks(const Json& result) {
  const std::vector<Json> all = context().collective->gather(result);
  Json merged = all.front();
  for (const Json& other : std::span(all).subspan(1)) {
    for (const auto& entry : merged.items()) {
      Json& value = entry.value();
      const Json& addition = other.at(entry.key());
      if (value.is_array()) value.insert(value.end(), addition.begin(), addition.end());
      if (value.is_number_integer()) value = value.get<int64_t>() + addition.get<int64_t>();
    }
  }
  return merged;
}

}  // namespace pointveil
