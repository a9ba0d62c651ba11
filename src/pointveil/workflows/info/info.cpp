#include "pointveil/io/format.h"
#include "pointveil/run/builtin_models.h"
#include "pointveil/run/checkpoint.h"
#include "pointveil/run/run_report.h"
#include "pointveil/workflows/commands.h"
#include "pointveil/workflows/info/describe.h"

namespace pointveil {
namespace {

namespace fs = std::filesystem;

Json describe_run(const Path& path) {
  const RunFolder folder{path};
  const bool has_model = !fs::is_directory(path) || fs::exists(folder.model_file());
  const SavedModel model = has_model ? SavedModel::load(path) : SavedModel{folder.read_config()};
  const RunConfig& config = model.config;
  const Encoder& encoder = model.task->encoder();
  const std::optional<int64_t> multiply_adds = encoder.multiply_adds();
  return {{"kind", "run"},
          {"command", config.command},
          {"recipe", config.recipe_name},
          {"encoder", config.recipe.encoder().name},
          {"task", config.recipe.task().name},
          {"parameters", model.task->parameter_count()},
          {"encoder_parameters", encoder.parameter_count()},
          {"multiply_adds", multiply_adds ? Json(*multiply_adds) : Json()},
          {"classes", config.recipe.task().needs_labels() ? Json(config.recipe.classes()) : Json()},
          {"steps", model.steps_done},
          {"planned_steps", config.steps()},
          {"loss", progress_of(folder, model.steps_done)["loss"]},
          {"samples", config.fingerprint.samples},
          {"synthetic", config.fingerprint.synthetic},
          {"format", config.format},
          {"program", config.program}};
}

}  // namespace

Json info(const InfoRequest& request, Monitor& monitor) {
  const Path path = request.path;
  if (names_builtin_model(path) || RunFolder{path}.holds_run() ||
      io::extension_of(path) == ".safetensors")
    return describe_run(path);
  const ComputeScope scope({.threads = request.compute.threads, .device = "cpu"});
  data::DatasetIndex index = data::DatasetIndex::of(path, request.reading);
  if (!fs::is_regular_file(path)) return describe_data(std::move(index), request.reading, monitor);
  return about(path, [&] { return describe_file(index.entries.at(0), request.reading); });
}

}  // namespace pointveil
