#include "pointveil/workflows/registry.h"

#include <ranges>

#include "pointveil/core/error.h"
#include "pointveil/core/settings.h"
#include "pointveil/core/text.h"
#include "pointveil/encoders/point_umae.h"
#include "pointveil/tasks/reconstruction/reconstruction.h"

namespace pointveil {
namespace {

using EncoderBuilder = std::function<std::shared_ptr<Encoder>()>;
using TaskBuilder = std::function<std::shared_ptr<Task>(const std::shared_ptr<Encoder>&)>;

template <typename Builder>
using Registry = std::map<std::string, Builder (*)(Settings&)>;

template <typename Type, typename Options>
EncoderBuilder encoder(Settings& settings) {
  return [options = settings.parse<Options>()] { return std::make_shared<Type>(options); };
}

template <typename Type, typename Options>
TaskBuilder task(Settings& settings) {
  return [options = settings.parse<Options>()](const std::shared_ptr<Encoder>& around) {
    return std::make_shared<Type>(around, options);
  };
}

// A new encoder or task is one line here.

Registry<EncoderBuilder> encoders() {
  return {{"point-umae", encoder<PointUmae, PointUmaeOptions>}};
}

Registry<TaskBuilder> tasks() {
  return {{"reconstruction", task<Reconstruction, ReconstructionOptions>}};
}

/// The builder that a section names. Without a name, it is `name`'s.
template <typename Builder>
Builder look_up(const Registry<Builder>& registry, Json& settings, const std::string& section,
                std::string name) {
  Settings values(settings[section], section);
  values.read("name", name);
  if (const auto found = registry.find(name); found != registry.end()) return found->second(values);
  const auto names = std::views::keys(registry);
  throw UsageError("unknown {} '{}': {}", section, name,
                   suggest(name, {names.begin(), names.end()}));
}

}  // namespace

Method Method::parse(Json& settings) {
  const auto input = Settings(settings["input"], "input").parse<transforms::ShapeInput>();
  const auto build_encoder = look_up(encoders(), settings, "encoder", "point-umae");
  const auto build_task = look_up(tasks(), settings, "task", "reconstruction");
  const auto train = Settings(settings["train"], "train").parse<TrainOptions>();
  return {input, train, [=] { return build_task(build_encoder()); }};
}

}  // namespace pointveil
