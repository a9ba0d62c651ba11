#include "flags.h"

namespace pointveil::app {
namespace {

/// A flag that is short for a setting: each of its values stands for one of the setting's.
void add_shorthand(CLI::App& command, const std::string& flag, RecipeChoice& recipe,
                   const std::string& key, const std::map<std::string, std::string>& values,
                   const std::string& help) {
  command
      .add_option_function<std::string>(
          flag,
          [&recipe, key, values](const std::string& value) {
            recipe.overrides.push_back(key + "=" + values.at(value));
          },
          help)
      ->check(CLI::IsMember(values));
}

}  // namespace

void add_compute(CLI::App& command, Compute& compute) {
  command.add_option("--threads", compute.threads, "Default: all cores")->type_name("N");
  command.add_option("--device", compute.device, "auto: a GPU if there is one")
      ->type_name("auto|cpu|cuda");
  command.add_option("--precision", compute.precision, "auto: bf16 where the processor has it")
      ->type_name("auto|fp32|bf16");
}

void add_size(CLI::App& command, RecipeChoice& recipe) {
  add_shorthand(command, "--size", recipe, "task.size", {{"use", "true"}, {"ignore", "false"}},
                "Whether a classifier is given each shape's size");
}

void add_changes(CLI::App& command, RecipeChoice& recipe) {
  command.add_option("--set", recipe.overrides, "Change a setting; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  add_shorthand(command, "--orientation", recipe, "input.orientation",
                {{"aligned", "aligned"}, {"upright", "upright"}, {"any", "any"}},
                "Whether shapes all face one way, share z as up, or lie anyhow");
  command.add_option("--epochs", recipe.epochs, "Train for so many passes over the data");
  command.add_option("--steps", recipe.steps, "... or steps; 0 saves the untrained model");
  command.add_option("--batch", recipe.batch, "Samples in a step");
  command.add_option("--seed", recipe.seed, "Of the weights and of every random draw");
}

void add_codes(CLI::App& command, const std::string& flag, std::vector<std::string>& codes,
               const std::string& help) {
  command.add_option(flag, codes, help)
      ->type_name("A,B,...")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void add_reading(CLI::App& command, data::ReadOptions& reading) {
  command.add_option("--unit", reading.unit, "Default: the CRS's, or else metres")
      ->check(CLI::IsMember({"m", "cm", "mm", "ft", "us-ft"}));
  command.add_option("--up", reading.up, "The axis that points up. Default: y in GLB, or else z")
      ->transform(CLI::IsMember({"x", "y", "z"}, CLI::ignore_case));
  command
      .add_option_function<std::vector<std::string>>(
          "--map", [&reading](const auto& rules) { reading.map = data::CodeMap::parse(rules); },
          "Merge or rename the class codes of points, as in 3,4=5; may be repeated")
      ->type_name("A,B=C")
      ->allow_extra_args(false);
  command.add_option("--label-field", reading.label_field, "The field that has the labels")
      ->type_name("NAME");
  add_codes(
      command, "--columns", reading.columns,
      "Names for the columns of text and arrays, such as id,y,x,z,label; _ for one to pass over");
  command
      .add_option("--variant", reading.variant, "Of ScanObjectNN: obj-bg, obj-only, pb-t50-rs, ...")
      ->type_name("NAME");
  command.add_flag("--skip-bad", reading.skip_bad, "Go on without the files that cannot be read");
  command
      .add_option("--colour-bits", reading.colour_bits, "Default: by each file's brightest value")
      ->check(CLI::IsMember({8, 16}));
}

void add_training(CLI::App& command, TrainRequest& request, const std::string& out_help) {
  command.add_option("DATA", request.data, kDataHelp)->required();
  command.add_option("--out", request.out, out_help)
      ->type_name("FOLDER")
      ->required(request.out.empty());
  command.add_option("--recipe", request.recipe.name, "See 'pointveil recipes'")
      ->type_name("NAME|FILE");
  add_changes(command, request.recipe);
  command.add_flag("--overwrite", request.overwrite, "Move a run that is at --out aside");
  add_reading(command, request.reading);
  add_compute(command, request.compute);
}

void add_finetuning(CLI::App& command, FinetuneRequest& request) {
  command.add_option("--task", request.task)
      ->type_name("classify|parts|segment|detect")
      ->required();
  command
      .add_option("--head", request.head,
                  "Of the task detect: the first three indoors, the others outdoors")
      ->type_name("votenet|groupfree|3detr|second|centerpoint");
  command.add_option("--from", request.from, "Begin with this run's encoder")->type_name("RUN");
  add_codes(command, "--classes", request.classes, "Train these codes or names alone");
}

void add_labels(CLI::App& command, std::string& labels) {
  command
      .add_option("--labels", labels,
                  "Use only a seeded choice of the labels, or those that a file lists")
      ->type_name("10%|10/class|100/scene|LIST");
}

void add_passes(CLI::App& command, inference::Tiling& tiling, int64_t& votes) {
  command.add_option("--votes", votes,
                     "Shapes: average so many augmented views. Default: input.votes");
  command.add_option("--views", tiling.views, "Scans: average so many flipped and turned passes")
      ->capture_default_str();
  command.add_option("--tile-points", tiling.points, "Fewer take less memory and more time")
      ->capture_default_str();
}

}  // namespace pointveil::app
