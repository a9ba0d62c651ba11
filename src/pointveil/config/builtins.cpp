#include "pointveil/config/builtins.h"

#include "pointveil/config/fit_to_data.h"
#include "pointveil/encoders/eq_net.h"
#include "pointveil/encoders/hypercolumn_unet.h"
#include "pointveil/encoders/point_mae.h"
#include "pointveil/encoders/point_umae.h"
#include "pointveil/encoders/scene_umae.h"
#include "pointveil/encoders/sparse_unet.h"
#include "pointveil/inference/classification/classification.h"
#include "pointveil/inference/detection/detection.h"
#include "pointveil/inference/part_segmentation/part_segmentation.h"
#include "pointveil/inference/semantic_segmentation/semantic_segmentation.h"
#include "pointveil/tasks/classification/classification.h"
#include "pointveil/tasks/detection/indoor/detr.h"
#include "pointveil/tasks/detection/indoor/group_free.h"
#include "pointveil/tasks/detection/indoor/votenet.h"
#include "pointveil/tasks/detection/outdoor/center_point.h"
#include "pointveil/tasks/detection/outdoor/second.h"
#include "pointveil/tasks/part_segmentation/part_segmentation.h"
#include "pointveil/tasks/pretrain/contrastive/scene_contexts.h"
#include "pointveil/tasks/pretrain/mae/scene_reconstruction.h"
#include "pointveil/tasks/pretrain/msp/shape_prediction.h"
#include "pointveil/tasks/pretrain/structure/structure_prediction.h"
#include "pointveil/tasks/semantic_segmentation/segmentation.h"

namespace pointveil {

/// The files of recipes/tiny/, embedded by the build.
const std::map<std::string, std::string>& tiny_recipe_files();

namespace {

using enum DataKind;

TaskSpec detector(const std::string& name, std::string description, decltype(TaskSpec::parse) parse,
                  bool outdoors, TaskSpec::Default default_for = TaskSpec::Default::kNever) {
  return {.name = name,
          .description = std::move(description),
          .data = kFrames,
          .parse = std::move(parse),
          .predictor = inference::box_detector,
          .metric = outdoors ? inference::waymo_ap_metric : inference::indoor_ap_metric,
          .writer = inference::write_boxes,
          .recipes = {.small = name + "-small", .paper_size = name},
          .family = "detect",
          .default_for = default_for,
          .flags = outdoors ? std::set<std::string>{"--min-score", "--iou"}
                            : std::set<std::string>{"--min-score"},
          .fit_to_data = fit_detector};
}

std::deque<TaskSpec> with_tiny_recipes(std::deque<TaskSpec> tasks) {
  for (TaskSpec& task : tasks) {
    const auto file = tiny_recipe_files().find(task.name + ".yaml");
    if (file != tiny_recipe_files().end()) task.tiny_recipe = file->second;
  }
  return tasks;
}

}  // namespace

std::deque<EncoderSpec> builtin_encoders() {
  return {{.name = "point-umae",
           .description = "Point-UMAE's U-shaped transformer over patches at several scales",
           .parse = parse_encoder<PointUmae, PointUmaeOptions>,
           .scales_with_points = "patches"},
          {.name = "point-mae",
           .description = "Point-MAE's plain transformer over patches",
           .parse = parse_encoder<PointMae, PointMaeOptions>,
           .scales_with_points = "patches"},
          {"eq-net",
           "EQ-Net: a sparse-convolution encoder whose attention gives a feature at any position",
           kScenes, parse_encoder<EqNet, EqNetOptions>},
          {"sparse-unet", "A U-Net of sparse convolutions", kScenes,
           parse_encoder<SparseUnet, SparseUnetOptions>},
          {"hypercolumn-unet", "A sparse U-Net that concatenates the features of all its levels",
           kScenes, parse_encoder<HypercolumnUnet, HypercolumnUnetOptions>},
          {.name = "scene-umae",
           .description = "Point-UMAE for rooms, with patches from ball queries",
           .data = kFrames,
           .parse = parse_encoder<SceneUmae, SceneUmaeOptions>,
           .max_small_parameters = 2'000'000,
           .default_head = "3detr",
           .takes_attributes = false}};
}

std::deque<TaskSpec> builtin_tasks() {
  using enum TaskSpec::Default;
  std::deque<TaskSpec> tasks{
      {"reconstruction", "Pre-training of shapes by masked autoencoding (Point-UMAE, Point-MAE)",
       kObjects, parse_task<Reconstruction, ReconstructionOptions>},
      {"scene-reconstruction", "Pre-training of rooms by masked autoencoding (Point-UMAE)", kFrames,
       parse_task<SceneReconstruction, ReconstructionOptions>},
      {"shape-prediction", "Pre-training of scenes by Masked Shape Prediction (MSP)", kScenes,
       parse_task<ShapePrediction, ShapePredictionOptions>},
      {"structure-prediction",
       "Pre-training of scenes by predicting heights, superpoints and shape from a masked view",
       kScenes, parse_task<StructurePrediction, StructurePredictionOptions>},
      {.name = "point-contrast",
       .description = "Contrastive pre-training of scenes (PointContrast)",
       .data = kScenes,
       .parse = parse_task<PointContrast, ContrastOptions>,
       .has_in_batch_negatives = true},
      {"scene-contexts",
       "Contrastive pre-training within spatial partitions (Contrastive Scene Contexts)", kScenes,
       parse_task<SceneContexts, SceneContextsOptions>},
      {.name = "classify",
       .description = "Classification of shapes",
       .data = kObjects,
       .parse = parse_task<Classification, ClassificationOptions>,
       .predictor = inference::shape_classifier,
       .metric = inference::accuracy_metric,
       .writer = inference::write_class_table,
       .recipes = {"classify-small", "classify-few", "classify"},
       .flags = {"--size"},
       .fit_to_data = fit_classifier},
      {.name = "parts",
       .description = "Part segmentation of shapes",
       .data = kObjects,
       .parse = parse_task<PartSegmentation, PartOptions>,
       .predictor = inference::part_segmenter,
       .metric = inference::part_iou_metric,
       .writer = inference::write_part_labels,
       .recipes = {.small = "parts-small", .paper_size = "parts"},
       .needs_parts = true,
       .flags = {"--category"},
       .fit_to_data = fit_part_segmenter},
      {.name = "segment",
       .description = "Semantic segmentation of scans",
       .data = kScenes,
       .parse = parse_task<Segmentation, SegmentationOptions>,
       .predictor = inference::point_segmenter,
       .metric = inference::miou_metric,
       .writer = inference::write_point_labels,
       .recipes = {"segment-hypercolumn", "segment-hypercolumn-few", "segment",
                   /*max_few_labels=*/1000},
       .flags = {"--keep", "--unlabelled"},
       .fit_to_data = fit_segmenter,
       .not_inherited = {"queries", "heights", "distillation"}},
      detector("votenet", "Indoor detection by Hough voting (VoteNet)",
               parse_task<VoteNet, VoteNetOptions>, /*outdoors=*/false, kIndoors),
      detector("groupfree", "Indoor detection by attention over all points (Group-Free)",
               parse_task<GroupFree, GroupFreeOptions>, /*outdoors=*/false),
      detector("3detr", "Indoor detection by set prediction (3DETR)", parse_task<Detr, DetrOptions>,
               /*outdoors=*/false),
      detector("second", "Outdoor detection with anchors in bird's-eye view (SECOND)",
               parse_task<Second, SecondOptions>, /*outdoors=*/true),
      detector("centerpoint", "Outdoor detection with a heatmap of centres (CenterPoint)",
               parse_task<CenterPoint, CenterPointOptions>, /*outdoors=*/true, kOutdoors)};
  return with_tiny_recipes(std::move(tasks));
}

}  // namespace pointveil
