#include "pointveil/run/pretrained.h"

#include "pointveil/core/text.h"

namespace pointveil {

Pretrained Pretrained::of(const Config& config) {
  const Path path = config.data.value("from", "");
  if (std::filesystem::exists(path)) {
    Pretrained found(path);
    if (found.hash() == config.data.at("pretrained").value("hash", "")) return found;
  }
  throw Error(
      "the run has no checkpoint yet, and the encoder that it began from is no longer at {}: "
      "repeat the first command with --from",
      path.string());
}

std::string Pretrained::hash() const {
  return fmt::format("{:016x}", hash_of(model_.task->encoder().weights()));
}

Json Pretrained::settings() const {
  const Json& all = model_.config.settings;
  const Json& input = all.at("input");
  Json brought{{"encoder", all.at("encoder")}, {"input", {{"features", input.at("features")}}}};
  if (model_.config.method().takes_scenes()) return brought;
  brought["input"].update({{"points", input.at("points")}, {"grid", input.at("grid")}});
  // "aligned" is only what pre-training does unless told, and says nothing of the shapes.
  if (input.at("orientation") != "aligned")
    brought["input"]["orientation"] = input.at("orientation");
  return brought;
}

void Pretrained::record_in(Config& config) const {
  config.data["from"] = std::filesystem::canonical(path_).string();
  Json& facts = config.data["pretrained"] = {{"hash", hash()}};
  if (!model_.config.method().takes_scenes()) return;
  const Json& input = model_.config.settings.at("input");
  facts.update(
      {{"voxel", input.at("voxel")}, {"spacing", model_.config.data.value("spacing", 0.0)}});
  for (const char* field : transforms::kFields) facts[field] = input.at(field);
}

bool Pretrained::is_paper_size() const {
  const bool of_balls = model_.config.settings["encoder"]["name"] == "scene-umae";
  const int64_t most_of_small = of_balls ? 2'000'000 : 10'000'000;
  return model_.task->encoder().parameter_count() > most_of_small;
}

std::string Pretrained::fresh_tensor(const Config& config) const {
  const auto is_lidar = [](const Config& of) {
    return of.settings["input"]["features"] == "lidar";
  };
  return is_lidar(config) && !is_lidar(model_.config) ? model_.task->encoder().stem_weight() : "";
}

void Pretrained::copy_into(Encoder& encoder, const Config& config) const {
  NamedTensors weights = model_.task->encoder().weights();
  const std::string fresh = fresh_tensor(config);
  if (const NamedTensors own = encoder.weights(); own.contains(fresh))
    weights[fresh] = own.at(fresh);
  try {
    encoder.load_weights(weights);
  } catch (const Error& cause) {
    throw UsageError(
        "--from {}: {}\nLeave the encoder's sizes and input.features as that run has them.",
        path_.string(), cause.what());
  }
  const Method method = config.method();
  if (!method.takes_scenes()) return;
  for (const char* field : transforms::kFields) {
    const bool is_new =
        config.settings["input"][field] == true && model_.config.settings["input"][field] == false;
    if (is_new) encoder.mute_inputs(method.scenes().columns_of(field));
  }
}

void adapt_input(const Json& before, double spacing, Json& input, Monitor& monitor) {
  constexpr double kSameSpacing = 1.25;
  const double old_voxel = before.at("voxel");
  const double old_spacing = before.at("spacing");
  const double ratio = old_spacing > 0 && spacing > 0 ? spacing / old_spacing : 1;
  const bool differs = std::max(ratio, 1 / ratio) > kSameSpacing;
  if (input["voxel"] == 0) {
    input["voxel"] = differs ? two_digits(old_voxel * ratio) : old_voxel;
    if (differs) {
      monitor.note(
          fmt::format("The encoder knows points {} m apart in voxels of {} m. The voxels are "
                      "scaled to this data, so that they hold as many points.",
                      old_spacing, old_voxel));
    }
  } else if (const double voxel = input["voxel"]; differs || voxel != old_voxel) {
    monitor.note(
        fmt::format("The encoder knows points {} m apart in voxels of {} m. The voxels are {} m "
                    "here, as input.voxel says.",
                    old_spacing, old_voxel, voxel));
  }
  for (const char* field : transforms::kFields) {
    if (before.at(field) == input[field]) continue;
    monitor.note(
        input[field] == true
            ? fmt::format("The encoder has never seen {}, so its weights for that start at 0.",
                          field)
            : fmt::format("The encoder knows {}, which is not used here: it goes on without.",
                          field));
  }
}

}  // namespace pointveil
