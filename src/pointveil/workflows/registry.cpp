#include "pointveil/workflows/registry.h"

#include <ranges>

#include "pointveil/core/error.h"
#include "pointveil/core/settings.h"
#include "pointveil/core/text.h"
#include "pointveil/encoders/eq_net.h"
#include "pointveil/encoders/point_umae.h"
#include "pointveil/encoders/sparse_unet.h"
#include "pointveil/tasks/reconstruction/reconstruction.h"
#include "pointveil/tasks/segmentation/segmentation.h"

namespace pointveil {
namespace {

enum class Takes : uint8_t { kShapes, kScenes };

// `inputs` is the width of the points' features, which only components for scenes are told.
using EncoderBuilder = std::function<std::shared_ptr<Encoder>(int64_t inputs)>;
using TaskBuilder =
    std::function<std::shared_ptr<Task>(const std::shared_ptr<Encoder>&, int64_t inputs)>;

template <typename Builder>
struct Component {
  Takes takes;
  Builder (*parse)(Settings&);
};

template <typename Builder>
using Registry = std::map<std::string, Component<Builder>>;

template <typename Type, typename Options, Takes Kind>
constexpr Component<EncoderBuilder> kEncoder{
    Kind, [](Settings& settings) -> EncoderBuilder {
      return [options = settings.parse<Options>()]([[maybe_unused]] int64_t inputs) {
        if constexpr (Kind == Takes::kScenes) {
          return std::make_shared<Type>(options, inputs);
        } else {
          return std::make_shared<Type>(options);
        }
      };
    }};

template <typename Type, typename Options, Takes Kind>
constexpr Component<TaskBuilder> kTask{
    Kind, [](Settings& settings) -> TaskBuilder {
      return [options = settings.parse<Options>()](const auto& encoder,
                                                   [[maybe_unused]] int64_t inputs) {
        if constexpr (Kind == Takes::kScenes) {
          return std::make_shared<Type>(encoder, options, inputs);
        } else {
          return std::make_shared<Type>(encoder, options);
        }
      };
    }};

// A new encoder or task is one line here.

Registry<EncoderBuilder> encoders() {
  return {{"point-umae", kEncoder<PointUmae, PointUmaeOptions, Takes::kShapes>},
          {"sparse-unet", kEncoder<SparseUnet, SparseUnetOptions, Takes::kScenes>},
          {"eq-net", kEncoder<EqNet, EqNetOptions, Takes::kScenes>}};
}

Registry<TaskBuilder> tasks() {
  return {{"reconstruction", kTask<Reconstruction, ReconstructionOptions, Takes::kShapes>},
          {"segment", kTask<Segmentation, SegmentationOptions, Takes::kScenes>}};
}

/// The component that a section names. Without a name, it is `name`'s.
template <typename Builder>
std::pair<Takes, Builder> look_up(const Registry<Builder>& registry, Json& settings,
                                  const std::string& section, std::string name) {
  Settings values(settings[section], section);
  values.read("name", name);
  if (const auto found = registry.find(name); found != registry.end()) {
    return {found->second.takes, found->second.parse(values)};
  }
  const auto names = std::views::keys(registry);
  throw UsageError("unknown {} '{}': {}", section, name,
                   suggest(name, {names.begin(), names.end()}));
}

}  // namespace

const transforms::ShapeInput& Method::shapes() const {
  if (takes_scenes()) throw UsageError("this model is for scenes: use evaluate or predict");
  return std::get<transforms::ShapeInput>(input);
}

const transforms::SceneInput& Method::scenes() const {
  if (!takes_scenes()) throw UsageError("this model is for shapes: use probe or embed");
  return std::get<transforms::SceneInput>(input);
}

Method Method::parse(Json& settings) {
  const auto [takes, build_task] = look_up(tasks(), settings, "task", "reconstruction");
  const bool scenes = takes == Takes::kScenes;
  const auto [encoder_takes, build_encoder] =
      look_up(encoders(), settings, "encoder", scenes ? "eq-net" : "point-umae");
  if (encoder_takes != takes) {
    throw UsageError("the task {} needs an encoder of {}", to_text(settings["task"]["name"]),
                     scenes ? "scenes" : "shapes");
  }
  Method method{.train = Settings(settings["train"], "train").parse<TrainOptions>()};
  Settings input(settings["input"], "input");
  if (scenes) {
    method.input = input.parse<transforms::SceneInput>();
  } else {
    method.input = input.parse<transforms::ShapeInput>();
  }
  const int64_t inputs = scenes ? method.scenes().feature_count() : 0;
  method.build = [=] { return build_task(build_encoder(inputs), inputs); };
  return method;
}

}  // namespace pointveil
