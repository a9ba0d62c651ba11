#include "pointveil/run/pretrained.h"

namespace pointveil {

Pretrained Pretrained::of(const PretrainedRecord& record) {
  if (std::filesystem::exists(record.path)) {
    Pretrained found(record.path);
    if (found.record().hash == record.hash) return found;
  }
  throw Error(
      "the run has no checkpoint yet, and the encoder that it began from is no longer at {}: "
      "repeat the first command with --from",
      record.path);
}

PretrainedRecord Pretrained::record() const {
  PretrainedRecord record{
      canonical(path_).string(),
      fmt::format("{:016x}", inference::hash_of(model_.task->encoder().weights()))};
  if (!recipe().input().takes_scans()) return record;
  record.voxel = recipe().input().scenes().voxel;
  record.spacing = model_.config.stats.scans.spacing;
  for (const char* field : transforms::kFields)
    record.fields[field] = recipe().settings()["input"][field];
  return record;
}

Json Pretrained::inherited_settings() const {
  const transforms::InputOptions& input = recipe().input();
  Json inherited{{"encoder", recipe().settings()["encoder"]}};
  if (input.takes_scans()) {
    inherited["input"]["features"] = input.scenes().features;
    return inherited;
  }
  const transforms::ShapeInput& shapes = input.shapes();
  inherited["input"] = {{"features", shapes.features},
                        {"points", shapes.points},
                        {"grid", recipe().settings()["input"]["grid"]}};
  // "aligned" is only the default of pre-training, and says nothing about the shapes.
  if (shapes.orientation != "aligned") inherited["input"]["orientation"] = shapes.orientation;
  return inherited;
}

std::vector<std::string> Pretrained::warnings() const {
  std::vector<std::string> all = model_.warnings();
  if (recipe().task().needs_labels())
    all.emplace_back(
        "The encoder was fine-tuned, so it knows labels beyond those that are counted here.");
  return all;
}

std::string Pretrained::fresh_tensor(const Recipe& target) const {
  const auto is_lidar = [](const Recipe& of) {
    return of.input().takes_scans() && of.input().scenes().features == "lidar";
  };
  return is_lidar(target) && !is_lidar(recipe()) ? model_.task->encoder().stem_weight() : "";
}

void Pretrained::copy_into(Encoder& encoder, const Recipe& target) const {
  NamedTensors weights = model_.task->encoder().weights();
  const std::string fresh = fresh_tensor(target);
  if (const NamedTensors initial = encoder.weights(); initial.contains(fresh))
    weights[fresh] = initial.at(fresh);
  try {
    encoder.load_weights(weights);
  } catch (const Error& cause) {
    throw UsageError(
        "--from {}: {}\nLeave the encoder's sizes and input.features as that run has them.",
        path_.string(), cause.what());
  }
  if (!target.input().takes_scans()) return;
  for (const char* field : transforms::kFields) {
    if (target.settings()["input"][field] == true && recipe().settings()["input"][field] == false)
      encoder.mute_inputs(target.input().scenes().columns_of(field));
  }
}

}  // namespace pointveil
