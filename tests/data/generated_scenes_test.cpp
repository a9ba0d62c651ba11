#include "pointveil/data/synthetic/demo_sets.h"
#include "pointveil/data/synthetic/solids.h"
#include "pointveil/data/synthetic/virtual_scene.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

using data::Split;

TEST(VirtualScene, RayCastReturnsTheNearestHit) {
  data::VirtualScene scene;
  const io::Geometry cube = data::Solids::box_mesh({2, 2, 2});
  for (const double x : {9, 5})
    scene.add(data::VirtualScene::place(cube, {x, 0, 0}, std::atan(1), 0), /*is_obstacle=*/true);
  const auto hit = scene.cast({0, 0.2, 1}, {1, 0, 0}, 100);
  ASSERT_TRUE(hit.has_value());
  EXPECT_EQ(hit->prop, 1);
  EXPECT_NEAR(hit->distance, 5.2 - std::sqrt(2), 1e-9);
  EXPECT_FALSE(scene.cast({0, 0.2, 1}, {1, 0, 0}, 3).has_value());
  EXPECT_FALSE(scene.cast({0, 1.5, 1}, {1, 0, 0}, 100).has_value());
}

TEST(DemoRooms, HaveFourToTenObjectsOfVaryingSizes) {
  std::map<std::string, std::vector<double>> sizes;
  for (const data::ScanSource& room : data::demo_rooms(Split::kTest)) {
    const std::vector<Object> objects = room.annotation.read(true).objects.value();
    EXPECT_THAT(objects.size(), testing::AllOf(testing::Ge(4), testing::Le(10)));
    for (const Object& object : objects) sizes[object.label].push_back(object.box.size[0]);
  }
  EXPECT_EQ(sizes.size(), 8);
  for (const auto& [label, all] : sizes)
    EXPECT_GT(std::ranges::max(all) / std::ranges::min(all), 1.3) << label;
}

TEST(GeneratedScenes, HaveEachObjectsPointsInsideItsBoxAndSomeClutter) {
  for (const auto& [source, names] :
       {std::pair(data::demo_rooms(Split::kTest)[0], data::demo_room_classes()),
        {data::demo_streets(Split::kTest)[0], data::demo_street_classes()}}) {
    std::vector<Object> objects = source.annotation.read(true).objects.value();
    std::set<std::string> labels;
    for (Object& object : objects) {
      labels.insert(object.label);
      for (double& side : object.box.size) side += 0.2;  // for the noise
    }
    std::map<std::string, int64_t> counts;
    source.open()->read([&](std::span<io::ScanPoint> points) {
      for (const io::ScanPoint& point : points) {
        const std::string label = std::to_string(point.code);
        const auto holds = [&](const Object& object) {
          return object.label == label && object.box.interior()(point.xyz);
        };
        ++counts[!labels.contains(label)               ? names.at(point.code)
                 : std::ranges::any_of(objects, holds) ? "within"
                                                       : "outside"];
      }
    });
    EXPECT_GT(counts["within"], 500);
    EXPECT_EQ(counts["outside"], 0);
    EXPECT_GT(counts["clutter"], 50);
  }
}

}  // namespace
}  // namespace pointveil::test
