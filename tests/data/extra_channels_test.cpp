#include "pointveil/data/detection/frame.h"
#include "pointveil/data/in_memory.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

static_assert(sizeof(io::ScanPoint) == 56,
              "extra channels must not make every stored point larger");

data::ReadOptions reading_with(const std::string& normals, const std::string& fields) {
  return data::ReadOptions().with_channels_of({.normals = normals, .fields = fields});
}

data::Scan read_points(const data::ScanSource& source, const data::ReadOptions& reading) {
  return data::Scan::read(source, reading, {}, data::Scan::Keep::kPoints, Monitor());
}

PointCloud whole_cloud(const data::Frame& frame) {
  return frame.loaded().cloud(data::Area::everywhere(), {}, 1'000'000);
}

TEST(ExtraChannels, StayWithTheirPointsInMemoryAndOnTheDisk) {
  Random random("rows");
  const Tensor xyz = normal({25'000, 3}, random) * 30;
  const Tensor nir = 2 * xyz.select(1, 0);
  xyz.slice(0, 0, 25'000, 7).fill_(NAN);  // rows that are not stored
  const data::ReadOptions reading = reading_with("none", "absent,NIR");
  data::ScanSource source = data::scan_in_memory(xyz, {{"Nir", nir}}, reading);
  for (const data::Storage storage : {data::Storage::kMemory, data::Storage::kDisk}) {
    source.storage = storage;
    const data::Scan scan = read_points(source, reading);
    const PointCloud cloud = whole_cloud({scan});
    const Tensor values = cloud.fields.at("attributes").slice(1, transforms::kAttributes);
    EXPECT_TRUE(values.select(1, 0).isnan().all().item<bool>());
    EXPECT_TRUE(values.select(1, 1).equal(2 * cloud.xyz.select(1, 0)));

    EXPECT_FALSE(scan.summary.has(reading.extra_channels[0]));
    const data::Moments& moments = scan.summary.extra_channels.at("field 'nir'");
    const Tensor stored = values.select(1, 1).to(at::kDouble);
    EXPECT_EQ(moments.count, cloud.size());
    EXPECT_NEAR(moments.mean, stored.mean().item<double>(), 1e-9);
    EXPECT_NEAR(moments.deviation(), stored.std(/*unbiased=*/false).item<double>(), 1e-9);
  }
}

TEST(ExtraChannels, NormalsFollowTheUpAxisAndABenchmarksAlignment) {
  Random random("sphere");
  const Tensor xyz = l2_normalise_rows(normal({50, 3}, random));
  data::ReadOptions reading = reading_with("read", "none");
  reading.up = "y";
  const data::Scan scan =
      read_points(data::scan_in_memory(xyz, {{"normals", 127 * xyz}}, reading), reading);
  const PointCloud cloud = whole_cloud({scan, {.alignment = data::Alignment{.yaw = 0.8}}});
  EXPECT_TRUE(near(cloud.fields.at("attributes").slice(1, transforms::kAttributes), cloud.xyz));

  const auto zeros = data::scan_in_memory(xyz, {{"normals", 0 * xyz}}, reading);
  EXPECT_FALSE(read_points(zeros, reading).summary.has(reading.extra_channels[0]));
}

TEST(ExtraChannels, CountInTheContentHashOnlyIfTheyAreRead) {
  const data::ReadOptions reading = reading_with("none", "nir");
  const auto hash = [&](float value, const data::ReadOptions& options) {
    const auto source = data::scan_in_memory(at::eye(3), {{"nir", at::full({3}, value)}}, reading);
    return read_points(source, options).summary.content_hash;
  };
  EXPECT_NE(hash(1, reading), hash(2, reading));
  EXPECT_EQ(hash(1, {}), hash(2, {}));
}

TEST(ExtraChannels, NeverIncludeTheLabels) {
  EXPECT_THAT([] { reading_with("none", "nir,Classification"); }, fails_with("holds the labels"));
  data::ReadOptions reading;
  reading.label_field = "species";
  EXPECT_THAT([&] { reading.with_channels_of({.fields = "SPECIES"}); },
              fails_with("holds the labels"));
  EXPECT_EQ(reading.with_channels_of({.fields = "classification"}).extra_channels.size(), 1);
}

TEST(Moments, OfPartsMergeToThoseOfTheWhole) {
  data::Moments low;
  data::Moments high;
  for (const double value : {1, 2}) low.merge({1, 1e9 + value});
  for (const double value : {3, 4, 5}) high.merge({1, 1e9 + value});
  low.merge(high);
  EXPECT_DOUBLE_EQ(low.mean, 1e9 + 3);
  EXPECT_NEAR(low.deviation(), std::sqrt(2), 1e-6);
}

}  // namespace
}  // namespace pointveil::test
