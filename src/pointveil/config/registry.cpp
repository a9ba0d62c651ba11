#include "pointveil/config/registry.h"

#include <ranges>

#include "pointveil/core/error.h"
#include "pointveil/core/settings.h"
#include "pointveil/core/text.h"
#include "pointveil/encoders/eq_net.h"
#include "pointveil/encoders/point_mae.h"
#include "pointveil/encoders/point_umae.h"
#include "pointveil/encoders/scene_umae.h"
#include "pointveil/encoders/sparse_unet.h"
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
#include "pointveil/tasks/semantic_segmentation/segmentation.h"

namespace pointveil {
namespace {

enum class Takes : uint8_t { kShapes, kScenes, kFrames };
enum class Learns : uint8_t { kAlone, kFromLabels };

using Input = decltype(Method::input);
using EncoderBuilder = std::function<std::shared_ptr<Encoder>(const Input&)>;
using TaskBuilder = std::function<std::shared_ptr<Task>(const EncoderMaker&, const Input&)>;

template <typename Builder>
struct Component {
  Takes takes;
  Builder (*parse)(Settings&);
  Learns learns = Learns::kAlone;
};

template <typename Builder>
using Registry = std::map<std::string, Component<Builder>>;

template <typename Type, typename Options, Takes Kind>
constexpr Component<EncoderBuilder> kEncoder{
    Kind, [](Settings& settings) -> EncoderBuilder {
      return [options = settings.parse<Options>()]([[maybe_unused]] const Input& input) {
        if constexpr (Kind != Takes::kShapes) {
          return std::make_shared<Type>(
              options, std::visit([](const auto& kind) { return kind.feature_count(); }, input));
        } else {
          return std::make_shared<Type>(options);
        }
      };
    }};

template <typename Type, typename Options, Takes Kind, Learns How>
constexpr Component<TaskBuilder> kTask{
    Kind,
    [](Settings& settings) -> TaskBuilder {
      return [options = settings.parse<Options>()](const EncoderMaker& make_encoder,
                                                   [[maybe_unused]] const Input& input) {
        if constexpr (Kind == Takes::kFrames) {
          return std::make_shared<Type>(make_encoder, options,
                                        std::get<transforms::FrameInput>(input));
        } else if constexpr (Kind == Takes::kScenes) {
          return std::make_shared<Type>(make_encoder, options,
                                        std::get<transforms::SceneInput>(input));
        } else {
          return std::make_shared<Type>(make_encoder(), options);
        }
      };
    },
    How};

// A new encoder or task is one line here.

Registry<EncoderBuilder> encoders() {
  using enum Takes;
  return {{"point-umae", kEncoder<PointUmae, PointUmaeOptions, kShapes>},
          {"point-mae", kEncoder<PointMae, PointMaeOptions, kShapes>},
          {"scene-umae", kEncoder<SceneUmae, SceneUmaeOptions, kFrames>},
          {"sparse-unet", kEncoder<SparseUnet, SparseUnetOptions, kScenes>},
          {"eq-net", kEncoder<EqNet, EqNetOptions, kScenes>}};
}

Registry<TaskBuilder> tasks() {
  using enum Takes;
  using enum Learns;
  return {
      {"reconstruction", kTask<Reconstruction, ReconstructionOptions, kShapes, kAlone>},
      {"scene-reconstruction", kTask<SceneReconstruction, ReconstructionOptions, kFrames, kAlone>},
      {"shape-prediction", kTask<ShapePrediction, ShapePredictionOptions, kScenes, kAlone>},
      {"point-contrast", kTask<PointContrast, ContrastOptions, kScenes, kAlone>},
      {"scene-contexts", kTask<SceneContexts, SceneContextsOptions, kScenes, kAlone>},
      {"classify", kTask<Classification, ClassificationOptions, kShapes, kFromLabels>},
      {"parts", kTask<PartSegmentation, PartOptions, kShapes, kFromLabels>},
      {"segment", kTask<Segmentation, SegmentationOptions, kScenes, kFromLabels>},
      {"votenet", kTask<VoteNet, VoteNetOptions, kFrames, kFromLabels>},
      {"groupfree", kTask<GroupFree, GroupFreeOptions, kFrames, kFromLabels>},
      {"3detr", kTask<Detr, DetrOptions, kFrames, kFromLabels>},
      {"second", kTask<Second, SecondOptions, kFrames, kFromLabels>},
      {"centerpoint", kTask<CenterPoint, CenterPointOptions, kFrames, kFromLabels>}};
}

/// The component that a section names. Without a name, it is `name`'s.
template <typename Builder>
std::pair<Component<Builder>, Builder> look_up(const Registry<Builder>& registry, Json& settings,
                                               const std::string& section, std::string name) {
  Settings values(settings[section], section);
  values.read("name", name);
  if (const auto found = registry.find(name); found != registry.end()) {
    return {found->second, found->second.parse(values)};
  }
  const auto names = std::views::keys(registry);
  throw UsageError("unknown {} '{}': {}", section, name,
                   suggest(name, {names.begin(), names.end()}));
}

}  // namespace

const transforms::ShapeInput& Method::shapes() const {
  if (takes_scenes()) throw UsageError("this model is for scenes, not shapes");
  return std::get<transforms::ShapeInput>(input);
}

const transforms::SceneInput& Method::scenes() const {
  if (!takes_scenes()) throw UsageError("this model is for shapes, not scenes");
  if (const auto* frames = std::get_if<transforms::FrameInput>(&input)) return *frames;
  return std::get<transforms::SceneInput>(input);
}

Method Method::parse(Json& settings) {
  const auto [task, build_task] = look_up(tasks(), settings, "task", "reconstruction");
  const bool scenes = task.takes != Takes::kShapes;
  const auto [encoder, build_encoder] =
      look_up(encoders(), settings, "encoder", scenes ? "eq-net" : "point-umae");
  if (scenes && encoder.takes == Takes::kShapes) {
    throw UsageError("the task {} needs an encoder of scenes", to_text(settings["task"]["name"]));
  }
  if (encoder.takes == Takes::kFrames && task.takes != Takes::kFrames) {
    throw UsageError("the encoder {} serves detection alone, not the task {}",
                     to_text(settings["encoder"]["name"]), to_text(settings["task"]["name"]));
  }
  Method method{.train = Settings(settings["train"], "train").parse<TrainOptions>()};
  Settings input(settings["input"], "input");
  if (task.takes == Takes::kFrames) {
    method.input = input.parse<transforms::FrameInput>();
  } else if (scenes) {
    method.input = input.parse<transforms::SceneInput>();
  } else {
    auto shapes = input.parse<transforms::ShapeInput>();
    shapes.in_voxels = encoder.takes == Takes::kScenes;
    method.input = shapes;
  }
  method.needs_labels = task.learns == Learns::kFromLabels;
  method.build_encoder = std::bind_front(build_encoder, method.input);
  method.build = std::bind_front(build_task, method.build_encoder, method.input);
  return method;
}

}  // namespace pointveil
