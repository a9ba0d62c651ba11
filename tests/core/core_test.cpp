#include "pointveil/core/batch.h"
#include "pointveil/core/settings.h"
#include "pointveil/core/text.h"
#include "pointveil/core/threads.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

using testing::ElementsAre;

TEST(Batch, PacksRaggedSamplesAndShiftsTheirIndices) {
  std::vector<Sample> samples;
  for (const int64_t rows : {2, 3}) {
    Sample& sample = samples.emplace_back(PointCloud());
    sample.add("values", at::arange(rows) + 10 * rows);
    sample.add_indices("last", at::full({1}, rows - 1, at::kLong), "values");
  }
  const Batch batch(samples);
  EXPECT_THAT(as_vector(batch.offsets("values")), ElementsAre(0, 2, 5));
  EXPECT_THAT(as_vector(gather_rows(batch.packed("values"), batch.packed("last"))),
              ElementsAre(21, 32));
  EXPECT_THAT([&] { batch.stacked("values"); }, fails_with("different numbers of rows"));
}

TEST(Random, IsAFunctionOfItsKey) {
  EXPECT_EQ(Random("a", {1, 2}).bits(), Random("a", {1, 2}).bits());
  EXPECT_NE(Random("a", {1, 2}).bits(), Random("a", {2, 1}).bits());
  EXPECT_NE(Random("a", {1, 2}).bits(), Random("b", {1, 2}).bits());
}

TEST(Random, ChoosesEachValueEquallyOften) {
  Random random("choose");
  const Tensor counts = at::zeros({10}, at::kLong);
  for (int i = 0; i < 2000; ++i) {
    const Tensor drawn = random.choose(3, 10).bincount({}, 10);
    ASSERT_EQ(drawn.max().item<int64_t>(), 1);
    counts.add_(drawn);
  }
  EXPECT_TRUE(near(counts, at::full({10}, 600.0), 0.12));
}

TEST(PointCloud, KeepsCentimetresAtMapCoordinates) {
  const Tensor coordinates = at::arange(100, at::kDouble).unsqueeze(1) * 0.01 +
                             at::tensor({500'000.0, 5'000'000.0, 100.0}, at::kDouble);
  const PointCloud cloud = PointCloud::from_coordinates(coordinates);
  const Tensor back = cloud.xyz.to(at::kDouble) + at::tensor(cloud.origin, at::kDouble);
  EXPECT_LT((back - coordinates).abs().max().item<double>(), 1e-6);
}

struct Options {
  int64_t depth = 2;
  double ratio = 0.5;
  void declare(Settings& settings) {
    settings.read("depth", depth, 1, 8);
    settings.read("ratio", ratio, 0, 1);
  }
};

TEST(Settings, WritesDefaultsAndRefusesInvalidValuesAndUnknownKeys) {
  Json values{{"depth", 3}};
  EXPECT_EQ(Settings(values, "x").parse<Options>().depth, 3);
  EXPECT_EQ(values, (Json{{"depth", 3}, {"ratio", 0.5}}));

  const auto parsing = [](const Json& given) {
    return [given] {
      Json copy = given;
      Settings(copy, "x").parse<Options>();
    };
  };
  EXPECT_THAT(parsing({{"depth", 9}}), fails_with("x.depth must be a whole number from 1 to 8"));
  EXPECT_THAT(parsing({{"depth", 2.5}}), fails_with("but is 2.5"));
  EXPECT_THAT(parsing({{"ration", 1}}), fails_with("did you mean 'x.ratio'?"));
}

TEST(Text, QuotesWordsForAShell) {
  EXPECT_EQ(shell_word("runs/a-1"), "runs/a-1");
  EXPECT_EQ(shell_word("it's $HOME"), R"('it'\''s $HOME')");
}

TEST(AtomicFile, LeavesTheOldContentUntilCommitted) {
  const Scratch scratch;
  const Path path = scratch.write("file", "old");
  AtomicFile(path).write("abandoned");
  EXPECT_EQ(MappedFile(path).bytes(), "old");
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(scratch.path)), 1);
}

TEST(CpuLimit, IsTheSmallestQuotaOnTheCgroupPathRoundedUp) {
  const Scratch root;
  root.write("cpu.max", "max 100000\n");
  EXPECT_EQ(cpu_limit("0::/\n", root.path), std::nullopt);
  root.write("pod/cpu.max", "250000 100000\n");
  root.write("pod/job/cpu.max", "800000 100000\n");
  EXPECT_EQ(cpu_limit("0::/pod/job\n", root.path), 3);

  root.write("cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  root.write("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cpu_limit("5:memory:/docker/1\n4:cpu,cpuacct:/docker/1\n", root.path), 1);
  root.write("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cpu_limit("4:cpu,cpuacct:/\n", root.path), std::nullopt);
}

}  // namespace
}  // namespace pointveil::test
