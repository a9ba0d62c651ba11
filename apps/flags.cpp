#include "flags.h"

#include "pointveil/config/registry.h"
#include "pointveil/core/text.h"

namespace pointveil::app {

void heading(CLI::App& command, const std::string& title) {
  command.option_defaults()->group(title);
}

void hide(CLI::App& command, const std::vector<std::string>& flags) {
  for (const std::string& flag : flags) command.get_option(flag)->group("");
}

CLI::Option* one_of(const std::vector<std::string>& choices, CLI::Option* option) {
  const auto as_listed = [choices, flag = option->get_name()](const std::string& value) {
    const auto choice = std::ranges::find(choices, lower_case(value), lower_case);
    if (choice != choices.end()) return *choice;
    throw UsageError("unknown {} '{}': {}", flag, value, suggest(value, choices));
  };
  return option->transform(as_listed)->type_name(fmt::to_string(fmt::join(choices, "|")));
}

CLI::Option* add_repeatable(CLI::App& command, const std::string& flag,
                            std::vector<std::string>& values, const std::string& help) {
  return command.add_option(flag, values, help)->allow_extra_args(false);
}

CLI::Option* add_list(CLI::App& command, const std::string& flag, std::vector<std::string>& items,
                      const std::string& help) {
  return add_repeatable(command, flag, items, help)->delimiter(',')->type_name("A,B,...");
}

void add_task(CLI::App& command, FinetuneRequest& request) {
  std::vector<std::string> tasks, heads;
  std::string task_help = "What the model learns.";
  std::string head_help = "The kind of model, for a task that has several.";
  for (const TaskSpec& spec : task_specs()) {
    if (!spec.needs_labels()) continue;
    const bool is_head = !spec.family.empty();
    if (is_head) heads.push_back(spec.name);
    (is_head ? head_help : task_help) += fmt::format(" {}: {}.", spec.name, spec.description);
    if (std::ranges::count(tasks, spec.task_name()) > 0) continue;
    tasks.push_back(spec.task_name());
    if (is_head)
      task_help +=
          fmt::format(" {}: Object detection, as 3D boxes, with a choice of --head.", spec.family);
  }
  one_of(tasks, command.add_option("--task", request.task, task_help))->required();
  one_of(heads, command.add_option("--head", request.head,
                                   head_help + " Default: the recipe's, or one that suits the "
                                               "encoder and the data."));
  add_list(command, "--classes", request.classes,
           "The classes to learn, by code or name. Default: all that are labelled.");
}

void add_label_budget(CLI::App& command, std::string& labels) {
  command
      .add_option("--labels", labels,
                  "The label budget. Train on a seeded subset of the labels, such as 10%, 10/class "
                  "or 100/scene, or on those that a text file lists. Default: all.")
      ->type_name("BUDGET");
}

void add_split(CLI::App& command, std::optional<data::Split>& split) {
  const auto choose = [&split](const std::string& name) {
    for (const data::Split one : data::kScoringOrder) {
      if (data::name_of(one) == name) split = one;
    }
  };
  one_of({"train", "val", "test"},
         command.add_option_function<std::string>(
             "--split", choose,
             "The split to score. Of train, only the held-out part is scored if there is one. "
             "Default: test if it has labels, or else val."));
}

void add_validate(CLI::App& command, bool& validate) {
  command.add_flag(
      "--validate", validate,
      "If the data has no val split, hold out a fifth of the training labels and "
      "validate on those, every train.validate_every steps. The best model is saved as "
      "best.safetensors. By default, all of a train split is trained on.");
}

void add_recipe_overrides(CLI::App& command, RecipeChoice& recipe) {
  add_repeatable(command, "--set", recipe.overrides,
                 "Override any setting of the recipe, such as the learning rate with --set "
                 "train.rate=0.001. May be repeated. Default: none.")
      ->type_name("KEY=VALUE");
  command.add_option("--epochs", recipe.epochs,
                     "Train for this many passes over the data. Default: the recipe's length.");
  command.add_option("--steps", recipe.steps,
                     "Train for this many optimiser steps (iterations), in place of --epochs. With "
                     "0, the model stays untrained. Default: the recipe's length.");
  command.add_option("--batch", recipe.batch,
                     "The batch size, summed over all processes. Default: the recipe's "
                     "train.batch.");
  command.add_option("--seed", recipe.seed,
                     "The random seed for initialisation, sampling and augmentation. Default: the "
                     "recipe's train.seed.");
  one_of(
      {"aligned", "upright", "any"},
      command.add_option_function<std::string>(
          "--orientation",
          [&recipe](const auto& name) { recipe.overrides.push_back("input.orientation=" + name); },
          "How shapes are rotated in their files: they all face one way, they all have z up, or "
          "their rotation is arbitrary. Default: the recipe's input.orientation."));
}

void add_size(CLI::App& command, RecipeChoice& recipe) {
  one_of({"use", "ignore"},
         command.add_option_function<std::string>(
             "--size",
             [&recipe](const auto& choice) {
               recipe.overrides.push_back(fmt::format("task.size={}", choice == "use"));
             },
             "Whether a classifier gets the size that each shape had before it was normalised. "
             "Default: the recipe's task.size."));
}

void add_tile_points(CLI::App& command, inference::Tiling& tiling) {
  command.add_option(
      "--tile-points", tiling.points,
      fmt::format("The maximum number of points in one tile of a large scan. Smaller "
                  "tiles take less memory and more time. Not for detectors. Default: {}.",
                  tiling.points));
}

void add_threads(CLI::App& command, Compute& compute) {
  command.add_option("--threads", compute.threads,
                     "The number of CPU threads. Default: OMP_NUM_THREADS, or else all the cores "
                     "that the process may use.");
}

void add_training(CLI::App& command, RecipeChoice& recipe) {
  heading(command, "Training");
  command
      .add_option("--recipe", recipe.name,
                  "The training configuration: a YAML file, or a built-in recipe that 'pointveil "
                  "recipes' lists. Default: one that suits the data and task.")
      ->type_name("NAME_OR_FILE");
  add_recipe_overrides(command, recipe);
}

void add_inference(CLI::App& command, inference::Tiling& tiling, int64_t& votes) {
  heading(command, "Inference");
  command.add_option("--votes", votes,
                     "Test-time augmentation (TTA) for shapes: average the logits of this many "
                     "augmented copies. Default: the model's input.votes.");
  command.add_option("--views", tiling.views,
                     fmt::format("Test-time augmentation (TTA) for semantic segmentation: average "
                                 "the logits of this many flipped and rotated copies. Default: {}.",
                                 tiling.views));
  add_tile_points(command, tiling);
}

void add_read_options(CLI::App& command, data::ReadOptions& reading) {
  heading(command, "Reading the data");
  one_of({"m", "cm", "mm", "ft", "us-ft"},
         command.add_option("--unit", reading.unit,
                            "The unit of a scan's coordinates. Default: that of the file's "
                            "coordinate reference system (CRS), or else what a run was trained "
                            "with, or else metres."));
  one_of({"x", "y", "z"},
         command.add_option("--up", reading.up,
                            "The axis that points up in the files. Default: what a run was trained "
                            "with, or else y for GLB and z for other formats."));
  add_list(command, "--columns", reading.columns,
           "Names for the columns of text files and arrays, such as id,y,x,z,label. The name _ "
           "skips a column. Default: the file's header, or else x, y and z come first.");
  command
      .add_option("--label-field", reading.label_field,
                  "The field or column that holds each point's label. Default: what a run was "
                  "trained with, or else a usual name such as classification, label or part.")
      ->type_name("NAME");
  command
      .add_option_function<std::vector<std::string>>(
          "--map", [&reading](const auto& rules) { reading.map = data::CodeMap::parse(rules); },
          "Remap the class codes of a scan's points as they are read: 3,4=5 turns 3 and 4 into 5. "
          "May be repeated. Default: what a run was trained with, or else none.")
      ->type_name("A,B=C")
      ->allow_extra_args(false);
  one_of({"8", "16"},
         command.add_option("--colour-bits", reading.colour_bits,
                            "The bit depth of a scan's RGB colour. Default: 16 for a file with any "
                            "value above 255, and otherwise 8."));
  command
      .add_option("--variant", reading.variant,
                  "The variant of the ScanObjectNN benchmark, such as obj-bg, obj-only or "
                  "pb-t50-rs. Default: that of the recipe or the run, or else obj-bg.")
      ->type_name("NAME");
  command.add_flag("--skip-bad", reading.skip_bad,
                   "Skip the files that cannot be read, and list them. By default, such a file is "
                   "an error.");
}

void add_insist(CLI::App& command, data::ReadOptions& reading) {
  command.add_flag(
      "--insist", reading.insist,
      "Use the model even on a scan that seems to be of another kind, density, unit or "
      "orientation than it is for. By default, such a scan is refused.");
}

void add_compute(CLI::App& command, Compute& compute) {
  heading(command, "Hardware");
  command
      .add_option("--device", compute.device,
                  "Where the model runs. Default: auto, which is a GPU if the build and the "
                  "machine have one.")
      ->type_name("auto|cpu|cuda");
  command
      .add_option("--precision", compute.precision,
                  "The precision of matrix multiplications; bf16 is mixed precision. Default: "
                  "auto, which is bf16 where the hardware has instructions for it.")
      ->type_name("auto|fp32|bf16");
  add_threads(command, compute);
}

}  // namespace pointveil::app
