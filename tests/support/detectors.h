#pragma once

#include "pointveil/tasks/detection/indoor/detr.h"
#include "pointveil/tasks/detection/indoor/group_free.h"
#include "pointveil/tasks/detection/indoor/votenet.h"
#include "pointveil/tasks/detection/outdoor/center_point.h"
#include "pointveil/tasks/detection/outdoor/second.h"
#include "support/scenes.h"

namespace pointveil::test {

inline transforms::FrameInput still_input() {
  transforms::FrameInput input{.span = 4, .flip = "none", .turn = 0};
  input.voxel = 1;
  input.features = "local";
  return input;
}

template <typename Head, typename Options>
std::shared_ptr<Detector> built(Json values, const std::string& encoder) {
  values.update({{"classes", {3, 8}}, {"sizes", {6, 4, 4, 4, 4, 8}}, {"merge", {8}}});
  return std::make_shared<Head>(tiny_scene_encoder(encoder, still_input().feature_count()),
                                Settings(values, "task").parse<Options>(), still_input());
}

inline std::shared_ptr<Detector> tiny(const std::string& head, const std::string& encoder = "eq",
                                      double least_score = 0, double dropout = 0.1) {
  Json rooms{
      {"keypoints", 64}, {"proposals", 16}, {"auxiliary_width", 8}, {"least_score", least_score}};
  Json streets{
      {"cell", 2}, {"widths", {8, 8}}, {"depth", 2}, {"up_width", 4}, {"least_score", least_score}};
  if (head == "votenet") {
    rooms["width"] = 16;
    return built<VoteNet, VoteNetOptions>(rooms, encoder);
  }
  rooms.update({{"layers", 2}, {"heads", 2}, {"feed_forward", 8}, {"dropout", dropout}});
  if (head == "groupfree") return built<GroupFree, GroupFreeOptions>(rooms, encoder);
  if (head == "3detr") {
    rooms["head_dropout"] = dropout;
    return built<Detr, DetrOptions>(rooms, encoder);
  }
  if (head == "second") return built<Second, SecondOptions>(streets, encoder);
  if (head == "centerpoint") return built<CenterPoint, CenterPointOptions>(streets, encoder);
  throw Error("there is no tiny detector '{}'", head);
}

/// With the first `count` of two boxes. Each `draw` has other points.
inline PointCloud scene_with(int64_t count, int64_t points = 400, int64_t draw = 0) {
  Random random("scene", {count + 3 * draw});
  PointCloud scene = random_crop(points, random);
  const std::vector<Box> boxes{{{5, 5, 8}, {9, 6, 12}, 0.4}, {{14, 13, 9}, {6, 6, 10}, -2}};
  scene.boxes = as_tensor(std::span(boxes).first(count)).to(at::kFloat);
  scene.box_classes = at::arange(count);
  return scene;
}

}  // namespace pointveil::test
