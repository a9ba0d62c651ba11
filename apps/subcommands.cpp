#include "subcommands.h"

#include "flags.h"

namespace pointveil::app {
namespace {

/// Describes a command, and returns the request that its options will fill.
template <typename Request>
std::shared_ptr<Request> describe(CLI::App& command, const std::string& purpose,
                                  std::initializer_list<std::string_view> examples) {
  command.description(purpose);
  command.footer(fmt::format("Examples:\n  pointveil {}", fmt::join(examples, "\n  pointveil ")));
  return std::make_shared<Request>();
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

Job add_reproduce(CLI::App& command) {
  const auto request = describe<ReproduceRequest>(
      command, "Run a paper's table, and print ours beside the published; without one, list them",
      {"reproduce", "reproduce umae-mask --dry-run", "reproduce umae-mask --small --data parts/",
       "reproduce umae-linear --data shapenet55=ShapeNet55/ --data modelnet40=modelnet40/"});
  command.add_option("TABLE", request->table, "A built-in table, or a YAML file");
  command
      .add_option("--data", request->data,
                  "Where a dataset is; may be repeated. Without a name, a folder that has them by "
                  "name, or with --small any data")
      ->type_name("[NAME=]PATH")
      ->allow_extra_args(false);
  command.add_option("--out", request->out, "For the runs of all tables. Default: reproduction")
      ->type_name("FOLDER");
  command.add_flag("--small", request->small,
                   "With the laptop recipes; on synthetic data by default");
  command.add_flag("--dry-run", request->dry_run, "Print the plan and its cost, and run nothing");
  command
      .add_option("--pretrain-set", request->pretrain_changes,
                  "Change a setting of each pre-training")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command.add_option("--pretrain-steps", request->pretrain_steps,
                     "Of each pre-training. The flags below but --seed change what follows it");
  add_changes(command, request->recipe);
  add_codes(command, "--classes", request->classes, "Train and score these codes or names alone");
  add_labels(command, request->labels);
  add_reading(command, request->reading);
  add_compute(command, request->compute);
  return [request](Monitor& monitor) { return reproduce(*request, monitor); };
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

}  // namespace

std::vector<Subcommand> subcommands() {
  constexpr bool kShared = true;
  return {{"info", add_info},
          {"pretrain", add_pretrain, kShared},
          {"finetune", add_finetune, kShared},
          {"compare", add_compare, kShared},
          {"resume", add_resume, kShared},
          {"evaluate", add_evaluate},
          {"predict", add_predict, kShared},
          {"probe", add_probe},
          {"fewshot", add_fewshot},
          {"embed", add_embed},
          {"reconstruct", add_reconstruct},
          {"reproduce", add_reproduce, kShared},
          {"recipes", add_recipes}};
}

}  // namespace pointveil::app
