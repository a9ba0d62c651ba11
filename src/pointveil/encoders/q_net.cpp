#include "pointveil/encoders/q_net.h"

#include <fmt/format.h>

namespace pointveil {

QNet::QNet(int64_t inputs, const QNetOptions& options)
    : options_(options),
      adapter_(add<nn::NormedMlp>("adapter", inputs, std::vector{inputs, options.layer.width})),
      project_(
          add<nn::Linear>("project", options.layer.width, options.layer.width, nn::Init::kFanIn)),
      norm_(add<nn::LayerNorm>("norm", options.layer.width)) {
  for (int64_t round = 0; round < options.rounds; ++round) {
    cross_.push_back(&add<nn::LocalLayer>(fmt::format("cross.{}", round), options.layer));
    if (round == 0) continue;
    self_.push_back(&add<nn::LocalLayer>(fmt::format("self.{}", round - 1), options.layer));
  }
}

QNet::Supports QNet::refine(const Tensor& features, const ops::Scenes& positions) const {
  Tensor x = norm_(project_(adapter_(features)));
  std::vector memories{cross_[0]->project_memory(x)};
  if (!self_.empty()) {
    const auto neighbours =
        nn::Neighbourhood::find(positions, positions, options_.neighbours, options_.layer.bins);
    for (const nn::LocalLayer* layer : self_) {
      x = (*layer)(x, layer->project_memory(x), neighbours);
      memories.push_back(cross_[memories.size()]->project_memory(x));
    }
  }
  return {positions, x, memories};
}

std::vector<Tensor> QNet::query(const ops::Scenes& queries, const Supports& supports) const {
  const auto neighbours = nn::Neighbourhood::find(queries, supports.positions, options_.neighbours,
                                                  options_.layer.bins);
  Tensor x = at::zeros({queries.xyz.size(0), options_.layer.width}, supports.features.options());
  std::vector<Tensor> rounds;
  for (const nn::LocalLayer* layer : cross_) {
    x = (*layer)(x, supports.memories[rounds.size()], neighbours);
    rounds.push_back(x);
  }
  return rounds;
}

}  // namespace pointveil
