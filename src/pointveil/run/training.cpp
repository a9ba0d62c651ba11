#include "pointveil/run/training.h"

#include <torch/utils.h>

#include "pointveil/core/error.h"
#include "pointveil/core/text.h"
#include "pointveil/io/safetensors.h"
#include "pointveil/io/tensor_checksums.h"
#include "pointveil/io/yaml.h"
#include "pointveil/run/metrics_log.h"
#include "pointveil/run/pretrained.h"
#include "pointveil/run/run_report.h"
#include "pointveil/run/validation.h"
#include "pointveil/train/learning_signal.h"
#include "pointveil/train/loop.h"

namespace pointveil {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kPictures = 3;

/// Keeps a run's folder up to date.
class FolderRecorder final : public Recorder {
 public:
  /// `shown` is the batch that the report's pictures show.
  FolderRecorder(RunFolder folder, SavedModel model, Batch shown, Monitor& monitor)
      : folder_(std::move(folder)),
        model_(std::move(model)),
        shown_(std::move(shown)),
        log_(folder_.metrics_file(), model_.steps_done),
        validation_(folder_, model_, monitor) {}

  void log(const Trainer& trainer, const StepResult& result, double seconds) override {
    Json row{{"step", trainer.steps_done()},
             {"epoch", trainer.schedule().epochs(trainer.steps_done())},
             {"loss", result.loss},
             {"losses", result.means},
             {"measures", result.measures},
             {"rate", result.rate},
             {"gradient_norm", result.gradient_norm},
             {"skipped", result.skipped},
             {"seconds", seconds}};
    model_.steps_done = trainer.steps_done();
    model_.provenance.is_trained = true;
    if (const Json score = validation_.score(model_); !score.is_null()) row["validation"] = score;
    log_.add(row);
  }

  /// Resuming needs the state alone. The model is written last, so a finished model means that the
  /// whole folder is finished.
  void checkpoint(const Trainer& trainer) override {
    const TensorFile state{trainer.state(),
                           {{"config", to_yaml(model_.config.to_json())},
                            {"pretrained_on", as_text(model_.provenance.pretrained_on)}}};
    const torch::NoGradGuard no_grad;
    model_.task->eval();
    if (!is_numerically_sound(state.tensors)) {
      throw Error(
          "training diverged by step {}, so that step is not saved. Start again with "
          "--overwrite and a lower train.rate",
          trainer.steps_done());
    }
    log_.sync();
    state.write(folder_.state_file());

    model_.steps_done = trainer.steps_done();
    write_atomically(folder_.pictures_file(),
                     to_text(named_pictures(model_.task->illustrate(shown_), model_.config)));
    write_report(folder_, model_);
    model_.save(folder_.model_file());
  }

 private:
  /// It checks the losses too, as finite weights can be large enough to overflow.
  bool is_numerically_sound(NamedTensors tensors) const {
    for (const auto& [name, loss] : model_.task->losses(shown_)) tensors[name] = loss.sum;
    return std::ranges::all_of(tensors, [](const auto& entry) {
      return !entry.second.is_floating_point() || all_finite(entry.second);
    });
  }

  RunFolder folder_;
  SavedModel model_;
  Batch shown_;
  MetricsLog log_;
  Validation validation_;
};

/// The recorder of every rank but the leader.
class NoRecorder final : public Recorder {
  void log(const Trainer& /*trainer*/, const StepResult& /*result*/, double /*seconds*/) override {}
  void checkpoint(const Trainer& /*trainer*/) override {}
};

/// Initialises the weights, and copies in those of the `--from` run if there is one.
void initialise_weights(SavedModel& model, Monitor& monitor) {
  const Recipe& recipe = model.config.recipe;
  model.task->initialise(recipe.train().seed);
  if (!model.config.pretrained) return;
  const Pretrained from = Pretrained::of(*model.config.pretrained);
  from.copy_into(model.task->encoder(), recipe);
  if (model.config.pretrained->head) from.copy_head_into(model, monitor);
  if (from.learnt_held_out_labels(model.provenance)) {
    monitor.note(
        "--from has learnt labels that are held out here, so scores on them are optimistic. Score "
        "on a test split.");
  }
  model.provenance.pretrained_on = from.model().provenance.all_seen();
}

void initialise_or_restore(const RunFolder& folder, SavedModel& model, const Trainer& trainer,
                           Monitor& monitor) {
  if (!fs::exists(folder.state_file())) {
    if (fs::exists(folder.model_file())) {
      throw Error("{} is missing, so the run cannot go on. --overwrite starts it again",
                  folder.state_file().string());
    }
    initialise_weights(model, monitor);
    return;
  }
  TensorFile state = TensorFile::read(folder.state_file());
  about(folder.state_file(), [&] {
    model.config.refuse_edits_since(RunConfig::parse(state.metadata["config"]));
    if (const auto name = state.verified
                              ? std::nullopt
                              : find_zeroed_moment(state.tensors, trainer.options().beta2)) {
      throw Error(
          "it is damaged: {} has been overwritten with zeros. Restore it from a copy, or start the "
          "run again with --overwrite",
          *name);
    }
    trainer.load_state(state.tensors);
    model.provenance.pretrained_on = hashes_in(state.metadata["pretrained_on"]);
  });
  model.steps_done = trainer.steps_done();
  monitor.note(
      fmt::format("Resuming at step {} of {}.", trainer.steps_done(), trainer.schedule().steps()));
}

void train_in(const RunFolder& folder, const TrainingData& data, Monitor& monitor) {
  const RunConfig& config = data.config;
  const TrainOptions& options = config.recipe.train();
  SavedModel model{.config = config, .provenance = data.dataset->provenance()};
  const std::shared_ptr<Task> task = model.task;
  Trainer trainer(*task, options, data.dataset->size());
  std::unique_ptr<Recorder> recorder = std::make_unique<NoRecorder>();
  if (trainer.ranks().is_leader()) {
    initialise_or_restore(folder, model, trainer, monitor);
    recorder = std::make_unique<FolderRecorder>(
        folder, model, data.sample_batch(*task, kPictures, options.seed), monitor);
  }
  for (const auto& entry : trainer.state()) trainer.ranks().broadcast(entry.second);
  if (trainer.steps_done() >= config.steps()) {
    recorder->checkpoint(trainer);
    return;
  }
  constexpr double kBytesPerParameter = 16;  // the model, and the state with its two moments
  if (const double bytes = kBytesPerParameter * static_cast<double>(task->parameter_count());
      bytes > 100e6)
    monitor.note(fmt::format("The run takes about {} on the disk.", size_text(bytes)));
  if (options.adapts_gently()) {
    task->set_teacher([&] {
      SavedModel first{.config = config};
      Monitor silent;
      initialise_weights(first, silent);
      return first.task;
    });
  }
  const std::unique_ptr<BatchSource> batches = data.batches(*task, trainer);
  try {
    train(trainer, *batches, *recorder, monitor);
  } catch (const Interrupted& stop) {
    throw Interrupted("{}. To go on: pointveil resume {}", stop.what(),
                      shell_word(folder.path.string()));
  }
}

/// A damaged model does not count as finished, as the state can write it again.
bool is_finished(const RunFolder& folder) {
  if (!fs::exists(folder.model_file())) return false;
  try {
    return SavedModel::load(folder.path).is_finished();
  } catch (const Error&) {
    if (fs::exists(folder.state_file())) return false;
    throw;
  }
}

Json summary_of(const RunFolder& folder, const RunConfig& config) {
  return run_on_leader([&] {
    Json summary{{"run", folder.path.string()},
                 {"recipe", config.recipe_name},
                 {"samples", config.fingerprint.samples},
                 {"synthetic", config.fingerprint.synthetic}};
    summary.update(progress_of(folder, config.steps()));
    if (summary.contains("best_step")) summary["best_model"] = folder.best_model_file().string();
    summary["report"] = folder.report_file().string();
    return summary;
  });
}

void refuse_differences(const RunFolder& folder, const RunConfig& stored, const RunConfig& wanted,
                        std::string_view remedy) {
  const std::vector<std::string> differences = stored.differences_from(wanted);
  if (differences.empty()) return;
  throw UsageError("{} holds a run with other settings or data. It has\n  {}\n{}",
                   folder.path.string(), fmt::join(differences, "\n  "), remedy);
}

/// A rank with a different copy of the data would otherwise corrupt the run silently.
void refuse_mismatched_ranks(const RunConfig& config) {
  const std::vector<Json> all = context().collective->gather(
      Json::array({config.fingerprint.hash, config.recipe.settings()}));
  const auto other = std::ranges::find_if(all, [&](const Json& one) { return one != all[0]; });
  if (other != all.end())
    throw Error("process {} has other data or settings than process 0: give all the same files",
                other - all.begin());
}

Json train_to_the_end(const RunFolder& folder, const TrainingData& data, const Compute& compute,
                      Monitor& monitor) {
  const ComputeScope scope(data.config.compute.continued_with(compute, monitor));
  refuse_mismatched_ranks(data.config);
  if (context().collective->is_leader())
    write_atomically(folder.config_file(), to_yaml(data.config.to_json()));
  train_in(folder, data, monitor);
  return summary_of(folder, data.config);
}

Json already_finished(const RunFolder& folder, const RunConfig& config, Monitor& monitor) {
  monitor.note("The run is already finished.");
  return summary_of(folder, config);
}

}  // namespace

Json start_or_resume(const RunFolder& folder, TrainingData data, const Compute& compute,
                     bool overwrite, Monitor& monitor) {
  RunConfig& wanted = data.config;
  wanted.compute = {compute.resolved()};
  // A run that cannot begin must not leave a folder behind, so these checks come first.
  wanted.recipe.train().parts(context().collective->size());
  context().collective->barrier();
  std::optional<RunLock> lock;
  // The leader tells all ranks how the run began, or nothing if it is finished.
  const Json began = run_on_leader([&]() -> Json {
    SavedModel trial{wanted};
    Monitor silent;
    initialise_weights(trial, silent);
    folder.check_free_or_run();
    if ((overwrite || !folder.holds_run()) && !wanted.recipe.task().needs_labels() &&
        wanted.steps() > 0) {
      require_learning_signal(*trial.task, wanted.recipe.train(), [&](int64_t seed) {
        return data.sample_batch(*trial.task, 1, seed);
      });
    }
    lock.emplace(folder, monitor);
    if (folder.holds_run() && overwrite) lock->move_run_aside(monitor);
    if (!folder.holds_run()) return wanted.compute.to_json();
    const RunConfig stored = folder.read_config();
    refuse_differences(folder, stored, wanted,
                       "Choose another --out, or add --overwrite to move that run aside.");
    return is_finished(folder) ? Json() : stored.compute.to_json();
  });
  if (began.is_null()) return already_finished(folder, wanted, monitor);
  wanted.compute = {{began["threads"], began["device"], began["precision"]}, began["ranks"]};
  return train_to_the_end(folder, data, compute, monitor);
}

Json resume_run(const RunFolder& folder, const std::string& data_path, const Compute& compute,
                Monitor& monitor) {
  const RunConfig stored = folder.read_config();
  std::optional<RunLock> lock;
  if (context().collective->is_leader()) lock.emplace(folder, monitor);
  if (run_on_leader([&] { return is_finished(folder); }) == true)
    return already_finished(folder, stored, monitor);

  RunConfig asked = stored;
  asked.data.is_resumed = true;
  if (!data_path.empty()) {
    asked.data.path = data_path;
  } else if (!stored.fingerprint.synthetic && !fs::exists(stored.data.path)) {
    throw Error("the run's data is no longer at {}: say where it is with --data", stored.data.path);
  }
  const TrainingData data = TrainingData::read(asked, monitor);
  refuse_differences(folder, stored, data.config, "Name the data that it began on with --data.");
  return train_to_the_end(folder, data, compute, monitor);
}

}  // namespace pointveil
