#include "command_line.h"

#include <CLI/CLI.hpp>

#include "pointveil/core/error.h"
#include "pointveil/core/text.h"
#include "pointveil/workflows/commands.h"
#include "pointveil/workflows/yaml.h"
#include "table.h"

namespace pointveil::app {
namespace {

using Job = std::function<Json(Monitor&)>;

constexpr const char* kDataHelp =
    "A folder, a file, or demo:shapes, demo:rooms or demo:streets (synthetic)";
constexpr const char* kRunHelp = "A run's folder, or its model.safetensors";

/// Describes a command, and returns the request that its options will fill.
template <typename Request>
std::shared_ptr<Request> describe(CLI::App& command, const std::string& purpose,
                                  std::initializer_list<std::string_view> examples) {
  command.description(purpose);
  command.footer(fmt::format("Examples:\n  pointveil {}", fmt::join(examples, "\n  pointveil ")));
  return std::make_shared<Request>();
}

void add_compute(CLI::App& command, Compute& compute) {
  command.add_option("--threads", compute.threads, "Default: all cores")->type_name("N");
  command.add_option("--device", compute.device, "auto: a GPU if there is one")
      ->type_name("auto|cpu|cuda");
  command.add_option("--precision", compute.precision, "auto: bf16 where the processor has it")
      ->type_name("auto|fp32|bf16");
}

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

void add_reading(CLI::App& command, data::Reading& reading) {
  command.add_option("--unit", reading.unit, "Default: the CRS's, or else metres")
      ->check(CLI::IsMember({"m", "cm", "mm", "ft", "us-ft"}));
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

void add_training(CLI::App& command, TrainRequest& request,
                  const std::string& out_help = "The run's folder") {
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

Job add_pretrain(CLI::App& command) {
  const auto request = describe<TrainRequest>(
      command, "Train an encoder on unlabelled data; repeat the command to resume",
      {"pretrain survey/ --out pre", "pretrain demo:shapes --out runs/demo --steps 500",
       "pretrain parts/ --recipe umae --set task.mask_ratio=0.6 --out runs/parts"});
  add_training(command, *request);
  return [request](Monitor& monitor) { return pretrain(*request, monitor); };
}

Job add_finetune(CLI::App& command) {
  const auto request = describe<FinetuneRequest>(
      command, "Train a model on labelled data; repeat the command to resume",
      {"finetune labelled/ --task segment --classes 2,3,4,5,6 --out seg",
       "finetune labelled/ --task segment --from pre --labels 100/scene --out seg",
       "finetune parts/ --task classify --from pre --orientation upright --out sorter",
       "finetune demo:rooms --task detect --head votenet --from pre --out det",
       "finetune demo:rooms --task segment --steps 300 --out runs/rooms"});
  add_finetuning(command, *request);
  add_labels(command, request->labels);
  add_training(command, *request);
  add_size(command, request->recipe);
  command.add_flag("--hold-out,!--no-hold-out", request->hold_out,
                   "Where the data has no splits, keep a fifth for evaluate (the default)");
  return [request](Monitor& monitor) { return finetune(*request, monitor); };
}

Job add_compare(CLI::App& command) {
  const auto request = describe<CompareRequest>(
      command, "Did pre-training help? Fine-tune with and without it; repeat the command to resume",
      {"compare labelled/ --task segment --from pre --labels 100/scene --out cmp",
       "compare labelled/ --task segment --from pre --labels 20/scene,10%,all --seeds 5 --longer"});
  add_finetuning(command, *request);
  command.get_option("--from")->required();
  add_codes(command, "--labels", request->label_counts,
            "A row for each of 10%, 10/class, 100/scene or all");
  command.add_option("--seeds", request->seeds, "Runs of each arm")->capture_default_str();
  command.add_flag("--longer", request->longer,
                   "Also train from scratch for pre-training's time as well");
  request->out = "comparison";
  add_training(command, *request, "For the runs and the report. Default: comparison");
  add_size(command, request->recipe);
  return [request](Monitor& monitor) { return compare(*request, monitor); };
}

Job add_evaluate(CLI::App& command) {
  const auto request = describe<EvaluateRequest>(
      command, "Score a model on held-out labels, by class too",
      {"evaluate seg labelled/", "evaluate seg held-out.laz --views 6 --json"});
  command.add_option("RUN", request->run, kRunHelp)->required();
  command.add_option("DATA", request->data, kDataHelp)->required();
  add_codes(command, "--classes", request->classes, "Score these codes or names alone");
  command.add_option(
      "--iou", request->iou,
      "Outdoor detectors: the least IoU of a match. Default: 0.7 for vehicles, else 0.5");
  add_passes(command, request->tiling, request->votes);
  add_reading(command, request->reading);
  add_compute(command, request->compute);
  return [request](Monitor& monitor) { return evaluate(*request, monitor); };
}

Job add_predict(CLI::App& command) {
  const auto request = describe<PredictRequest>(
      command, "Label files: copies of scans, a CSV of classes, PLY files with parts, or boxes",
      {"predict seg tile.laz --out tile-labelled.laz",
       "predict seg survey/ --out labelled/ --keep 2", "predict det room.ply --out room.json",
       "predict sorter new-parts/ --out classes.csv"});
  command.add_option("RUN", request->run, kRunHelp)->required();
  command.add_option("PATH", request->inputs, "Files or folders")->required();
  command.add_option("--out", request->out, "A file for one file or for classes, or else a folder")
      ->type_name("PATH")
      ->required();
  command
      .add_option(
          "--format", request->format,
          "Of the outputs in a folder. Default: each input's own, or else ply; json for boxes")
      ->transform(CLI::IsMember({"las", "laz", "ply", "pcd", "csv", "npy", "json", "kitti"},
                                CLI::ignore_case));
  command.add_option("--min-score", request->min_score,
                     "Of the boxes that are written. Default: 0.3");
  add_codes(command, "--keep", request->keep, "Points with these codes or names keep them");
  add_codes(command, "--unlabelled", request->unlabelled, "More codes that mean no label");
  command
      .add_option("--category", request->category,
                  "For parts: the shapes' class. Default: their folder's, or a guess")
      ->type_name("NAME");
  command.add_flag("--overwrite", request->overwrite,
                   "Replace outputs that exist, finished or not");
  add_passes(command, request->tiling, request->votes);
  add_reading(command, request->reading);
  add_compute(command, request->compute);
  return [request](Monitor& monitor) { return predict(*request, monitor); };
}

Job add_resume(CLI::App& command) {
  const auto request =
      describe<ResumeRequest>(command, "Go on from a run's last checkpoint",
                              {"resume runs/parts", "resume runs/parts --data /new/place/parts"});
  command.add_option("RUN", request->run, "A run's folder")->required();
  command.add_option("--data", request->data, "Where the data is now, if it has moved");
  add_compute(command, request->compute);
  return [request](Monitor& monitor) { return resume(*request, monitor); };
}

Job add_probe(CLI::App& command) {
  const auto request = describe<ProbeRequest>(
      command, "Score a linear classifier on the frozen encoder, beside the same one untrained",
      {"probe runs/demo demo:shapes", "probe runs/parts labelled/ --classes bolt,nut --json",
       "probe pre labelled-scans/ --classes 2,5,6",
       "probe runs/shapenet modelnet40/ --protocol paper"});
  command.add_option("RUN", request->run, kRunHelp)->required();
  command.add_option("DATA", request->data, kDataHelp)->required();
  add_codes(command, "--classes", request->classes, "Use these codes or names alone");
  command
      .add_option_function<std::string>(
          "--protocol", [request](const auto& name) { request->paper_protocol = name == "paper"; },
          "paper: 1024 points, raw features, C = 0.012")
      ->check(CLI::IsMember({"standardised", "paper"}));
  command.add_option(
      "--c", request->c,
      "The classifier's C. Default: picked on the training split for shapes, 1 for points");
  add_labels(command, request->labels);
  add_reading(command, request->reading);
  command.add_option("--seed", request->seed, "Of the folds, and of any held-out share");
  add_compute(command, request->compute);
  return [request](Monitor& monitor) { return probe(*request, monitor); };
}

Job add_embed(CLI::App& command) {
  const auto request = describe<EmbedRequest>(
      command, "Write a row of features for each shape or point, and a CSV that names the rows",
      {"embed runs/parts bolt.stl nut.obj --out features.npy",
       "embed runs/parts parts/ --out features.npy",
       "embed pre tile.laz --per-point --out features.npy"});
  command.add_option("RUN", request->run, kRunHelp)->required();
  command.add_option("FILE", request->inputs, "Files or folders")->required();
  command.add_option("--out", request->out)->type_name("X.npy")->required();
  command.add_flag("--overwrite", request->overwrite, "Replace files that embed did not write");
  command.add_flag("--per-point", request->per_point, "A row for each point of a scan");
  command.add_option("--tile-points", request->tiling.points,
                     "Fewer take less memory and more time");
  add_reading(command, request->reading);
  add_compute(command, request->compute);
  return [request](Monitor& monitor) { return embed(*request, monitor); };
}

Job add_fewshot(CLI::App& command) {
  const auto request = describe<FewshotRequest>(
      command, "Fine-tune on K shapes of each of N classes, and score; over several episodes",
      {"fewshot runs/parts labelled/ --ways 5 --shots 10",
       "fewshot pre modelnet40/ --ways 10 --shots 20 --orientation aligned --best-epoch"});
  command.add_option("RUN", request->run, kRunHelp)->required();
  command.add_option("DATA", request->data, kDataHelp)->required();
  command.add_option("--ways", request->ways, "Classes in an episode")->capture_default_str();
  command.add_option("--shots", request->shots, "Training shapes of each")->capture_default_str();
  command.add_option("--episodes", request->episodes)->capture_default_str();
  add_codes(command, "--classes", request->classes, "Draw from these codes or names alone");
  command.add_flag("--best-epoch", request->best_epoch,
                   "Also give the papers' figure, which picks the epoch on the test shapes");
  command.add_option("--recipe", request->recipe.name)->type_name("NAME|FILE");
  add_changes(command, request->recipe);
  add_size(command, request->recipe);
  add_reading(command, request->reading);
  add_compute(command, request->compute);
  return [request](Monitor& monitor) { return fewshot(*request, monitor); };
}

Job add_reconstruct(CLI::App& command) {
  const auto request = describe<ReconstructRequest>(
      command, "Show a shape or a scan, its mask and the prediction, on one offline page",
      {"reconstruct runs/parts bolt.stl --out bolt.html",
       "reconstruct pre tile.laz --seed 3 --out tile.html"});
  command.add_option("RUN", request->run, kRunHelp)->required();
  command.add_option("FILE", request->input, kDataHelp)->required();
  command.add_option("--out", request->out)->type_name("X.html")->required();
  command.add_option("--index", request->index, "Which shape or scan of several, from 0");
  command.add_option("--seed", request->seed, "Of the mask, and of the place in a scan");
  command.add_option("--mask-ratio", request->mask_ratio, "Default: the run's");
  command.add_flag("--overwrite", request->overwrite, "Replace a page that exists");
  add_reading(command, request->reading);
  add_compute(command, request->compute);
  return [request](Monitor& monitor) { return reconstruct(*request, monitor); };
}

Job add_info(CLI::App& command) {
  const auto request =
      describe<InfoRequest>(command, "Describe a file, a data folder or a run",
                            {"info bolt.stl", "info parts/",
                             "info points.txt --columns id,y,x,z,label", "info runs/parts"});
  command.add_option("PATH", request->path)->required();
  add_reading(command, request->reading);
  command.add_option("--threads", request->compute.threads, "Default: all cores")->type_name("N");
  return [request](Monitor& monitor) { return info(*request, monitor); };
}

Job add_recipes(CLI::App& command) {
  const auto choice = describe<RecipeChoice>(command, "List the recipes, or print one in full",
                                             {"recipes", "recipes umae-small > mine.yaml"});
  command.add_option("NAME", choice->name, "A built-in recipe, or a YAML file");
  add_changes(command, *choice);
  return [choice](Monitor&) { return recipes(*choice); };
}

/// Remembers the files that a job went on without.
class SkipList final : public Monitor {
 public:
  explicit SkipList(Monitor& outer) : outer_(outer) {}
  void note(const std::string& text) override { outer_.note(text); }
  void show(const Progress& progress) override { outer_.show(progress); }
  bool stop_requested() const override { return outer_.stop_requested(); }
  void skip(const std::string& failure) override {
    if (failures.insert(failure).second) outer_.skip(failure);
  }

  std::set<std::string> failures;

 private:
  Monitor& outer_;
};

Json run_job(const std::string& command, const Job& job, Monitor& monitor) {
  const std::set<std::string> for_all_ranks{"pretrain", "finetune",  "compare",
                                            "resume",   "reproduce", "predict"};
  SkipList skips(monitor);
  Json result =
      for_all_ranks.contains(command) ? job(skips) : by_leader([&] { return job(skips); });
  const std::set<std::string> skipped = merged_over_ranks({{"files", skips.failures}})["files"];
  if (skipped.empty()) return result;
  result["bad_files"] = skipped;
  result["warnings"].push_back(
      fmt::format("{} files could not be read, and were skipped.", skipped.size()));
  return result;
}

/// CLI11 would read "010", as `seq -w` writes it, as octal.
std::string in_base_ten(std::string number) {
  while (number.size() > 1 && number.front() == '0') number.erase(0, 1);
  return number;
}

/// Names the first word that nothing took, with the nearest that would have been understood.
[[noreturn]] void refuse_extra(const CLI::App& command, const std::string& word) {
  std::vector<std::string> known;
  for (const CLI::App* child : command.get_subcommands({})) known.push_back(child->get_name());
  if (!known.empty() && !word.starts_with('-')) {
    throw UsageError("unknown command '{}': {}", word, suggest(word, known));
  }
  if (!word.starts_with('-')) throw UsageError("'{}' is one argument too many", word);
  known.clear();
  for (const CLI::Option* option : command.get_options()) {
    if (option->nonpositional()) known.push_back(option->get_name());
  }
  throw UsageError("unknown option '{}': {}", word, suggest(word.substr(0, word.find('=')), known));
}

}  // namespace

void refuse_failures(const Json& result) {
  if (!result.contains("failures") || result["failures"].empty()) return;
  const std::vector<std::string> failures = result["failures"];
  throw Error("{} of the files failed:\n  {}", failures.size(), fmt::join(failures, "\n  "));
}

Invocation parse_command_line(std::vector<std::string> words) {
  CLI::App app("Pre-trains on unlabelled point clouds, so that few labels go far.", "pointveil");
  app.set_version_flag("--version", "pointveil " POINTVEIL_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->enable_footer_formatting(false);
  app.footer("'pointveil COMMAND --help' has each command's options, with examples.");

  bool json = false;
  std::map<const CLI::App*, Job> jobs;
  for (const auto& [name, add] : std::initializer_list<std::pair<const char*, Job (*)(CLI::App&)>>{
           {"info", add_info},
           {"pretrain", add_pretrain},
           {"finetune", add_finetune},
           {"compare", add_compare},
           {"resume", add_resume},
           {"evaluate", add_evaluate},
           {"predict", add_predict},
           {"probe", add_probe},
           {"fewshot", add_fewshot},
           {"embed", add_embed},
           {"reconstruct", add_reconstruct},
           {"recipes", add_recipes}}) {
    CLI::App& command = *app.add_subcommand(name);
    jobs[&command] = add(command);
    for (CLI::Option* option : command.get_options()) {
      if (option->get_type_name() == "INT" || option->get_type_name() == "N")
        option->transform(in_base_ten);
    }
    command.add_flag("--json", json, "Print the result as one JSON object");
  }

  if (words.empty()) throw UsageError("give a command.\n\n{}", app.help());
  try {
    std::ranges::reverse(words);  // as CLI11 takes them
    app.parse(words);
  } catch (const CLI::Success& request) {
    std::ostringstream help;
    app.exit(request, help);
    return {[](Monitor&) { return Json(); }, [text = help.str()](const Json&) { return text; }};
  } catch (const CLI::ParseError& mistake) {
    const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
    if (!command.remaining().empty()) refuse_extra(command, command.remaining().front());
    throw UsageError("{}. See 'pointveil {} --help'", mistake.what(), command.get_name());
  }

  const CLI::App* command = app.get_subcommands().front();
  Invocation invocation{std::bind_front(run_job, command->get_name(), jobs.at(command)), as_text};
  if (command->get_name() == "recipes" && command->count("NAME") > 0) invocation.format = to_yaml;
  if (json) invocation.format = [](const Json& result) { return to_text(result) + '\n'; };
  return invocation;
}

}  // namespace pointveil::app
