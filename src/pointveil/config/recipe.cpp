#include "pointveil/config/recipe.h"

#include "pointveil/core/text.h"

namespace pointveil {
namespace {

/// Finds the component that a section names, or else `fallback`, and parses the section with it.
template <typename Spec>
auto parse_component(const std::deque<Spec>& specs, const Spec& fallback, Json& settings,
                     const std::string& section) {
  Settings values(settings[section], section);
  std::string name = fallback.name;
  values.read("name", name);
  std::vector<std::string> known;
  for (const Spec& spec : specs) {
    if (spec.name == name) return std::pair(&spec, spec.parse(values));
    known.push_back(spec.name);
  }
  throw UsageError("unknown {} '{}': {}", section, name, suggest(name, known));
}

}  // namespace

Recipe::Recipe(Json settings) : settings_(std::move(settings)) {
  using enum DataKind;
  std::tie(task_, make_task_) =
      parse_component(task_specs(), task_specs().front(), settings_, "task");
  const DataKind kind = task_->data;
  const EncoderSpec& usual = *std::ranges::find(
      encoder_specs(), kind == kObjects ? kObjects : kScenes, &EncoderSpec::data);
  std::tie(encoder_, make_encoder_) = parse_component(encoder_specs(), usual, settings_, "encoder");
  if (kind != kObjects && encoder_->data == kObjects)
    throw UsageError("the task {:?} needs an encoder of scenes", task_->name);
  if (kind != kFrames && encoder_->data == kFrames)
    throw UsageError("the encoder {:?} serves detection alone, not the task {:?}", encoder_->name,
                     task_->name);

  train_ = Settings(settings_["train"], "train").parse<TrainOptions>();
  Settings input(settings_["input"], "input");
  if (kind == kFrames) {
    input_ = {input.parse<transforms::FrameInput>()};
  } else if (kind == kScenes) {
    input_ = {input.parse<transforms::SceneInput>()};
  } else {
    auto shapes = input.parse<transforms::ShapeInput>();
    shapes.in_voxels = encoder_->data == kScenes;
    input_ = {shapes};
  }
  if (!encoder_->takes_attributes && kind != kObjects &&
      input_.scenes().channels().back().is_extra())
    throw UsageError(
        "the encoder {:?} takes coordinates only: leave input.normals and input.fields at none",
        encoder_->name);
  classes_ = settings_["task"].value("classes", classes_);
}

std::shared_ptr<Encoder> Recipe::build_encoder() const {
  std::shared_ptr<Encoder> encoder = make_encoder_(input_);
  if (std::fmod(transforms::kLatticePeriod, encoder->stride()) == 0) return encoder;
  throw UsageError(
      "the encoder {:?} has a stride of {} voxels, but seamless tiles need one that divides {}",
      encoder_->name, encoder->stride(), transforms::kLatticePeriod);
}

Recipe Recipe::with(const std::string& section, const std::string& key, const Json& value) const {
  return with(Json{{section, Json{{key, value}}}});
}

Recipe Recipe::with(const Json& changes) const {
  Json changed = settings_;
  changed.update(changes, /*merge_objects=*/true);
  return Recipe(changed);
}

Recipe Recipe::with_points(int64_t points) const {
  Json changed = settings_;
  set_points(changed, points);
  return Recipe(changed);
}

void set_points(Json& settings, int64_t points) {
  const int64_t before = std::exchange(settings["input"]["points"], points);
  const auto spec =
      std::ranges::find(encoder_specs(), settings["encoder"].value("name", ""), &EncoderSpec::name);
  if (before == points || spec == encoder_specs().end() || spec->scales_with_points.empty()) return;
  for (Json& count : settings["encoder"][spec->scales_with_points])
    count = std::max<int64_t>(2, count.get<int64_t>() * points / before);
}

}  // namespace pointveil
