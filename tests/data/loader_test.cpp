#include "pointveil/data/data_loader.h"

#include "pointveil/data/sampler.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

Sample item_and_draw(int64_t item, Random& random) {
  Sample sample{PointCloud()};
  sample.add("item", at::full({1}, item));
  sample.add("draw", at::full({1}, random.below(1'000'000)));
  return sample;
}

Tensor column(const data::Sampler& sampler, const std::string& name, int64_t batches) {
  Tensors parts;
  for (int64_t i = 0; i < batches; ++i)
    parts.push_back(sampler.make(i, item_and_draw).packed(name));
  return at::cat(parts);
}

TEST(Sampler, FillsEveryBatchAndVisitsEachItemOncePerEpoch) {
  const Tensor epochs = column({.items = 5, .batch = 2}, "item", 10).view({4, 5});
  EXPECT_TRUE(std::get<0>(epochs.sort(1)).eq(at::arange(5)).all().item<bool>());
  EXPECT_FALSE(epochs.eq(epochs[0]).all().item<bool>());
  EXPECT_EQ(column({.items = 1, .batch = 32}, "item", 1).size(0), 32);
}

TEST(Sampler, GivesTheSameSamplesForAnyRanksAndMicroBatches) {
  for (const char* name : {"item", "draw"}) {
    const Tensor undivided = column({.items = 5, .batch = 7}, name, 1);
    const auto of_rank = [&](int64_t rank) {
      return column({.items = 5, .batch = 7, .parts = 2, .rank = rank, .ranks = 2}, name, 2);
    };
    EXPECT_TRUE(at::cat({of_rank(0), of_rank(1)}).equal(undivided));
  }
}

TEST(DataLoader, YieldsExactlyTheSamplersBatchesInItsRange) {
  const data::Sampler sampler{.items = 50, .batch = 3, .parts = 2};
  data::DataLoader loader(sampler, item_and_draw, 3, 20);
  for (int64_t i = 3; i < 20; ++i)
    EXPECT_TRUE(loader.next().packed("draw").equal(sampler.make(i, item_and_draw).packed("draw")));
  EXPECT_THAT([&] { loader.next(); }, fails_with("no batch left"));
}

TEST(DataLoader, RethrowsTheErrorOfASample) {
  data::DataLoader loader({}, [](int64_t, Random&) -> Sample { throw Error("it is bad"); }, 0, 9);
  EXPECT_THAT([&] { loader.next(); }, fails_with("it is bad"));
}

}  // namespace
}  // namespace pointveil::test
