#include "pointveil/train/loop.h"

#include <chrono>

namespace pointveil {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

StepResult step_or_explain_oom(Trainer& trainer, BatchSource& batches) try {
  return trainer.step(batches);
} catch (const std::exception& failure) {
  if (!is_out_of_memory(failure)) throw;
  const TrainOptions& options = trainer.options();
  const int64_t rank_batch = options.batch / trainer.ranks().size();
  std::vector<std::string> remedies;
  if (!options.recompute)
    remedies.emplace_back(
        "use gradient checkpointing, which changes no result, with --set train.recompute=true");
  if (trainer.parts() < rank_batch) {
    remedies.push_back(
        fmt::format("use more gradient accumulation, with --set train.accumulate={} --overwrite",
                    std::min(rank_batch, 2 * trainer.parts())));
  }
  remedies.emplace_back("lower input.points");
  throw Error("out of memory in step {}: {}", trainer.steps_done() + 1,
              fmt::join(remedies, "; or "));
}

}  // namespace

void train(Trainer& trainer, BatchSource& batches, Recorder& recorder, Monitor& monitor) {
  const int64_t steps = trainer.schedule().steps();
  // A run too short to reach the limit must not end as a success with most steps skipped.
  const int64_t patience = std::min(kMaxSkipsInARow, (steps + 1) / 2);
  int64_t skips_in_a_row = 0;
  int64_t saved_step = trainer.steps_done();
  auto saved_at = Clock::now();
  monitor.show({"training", saved_step, steps});

  while (trainer.steps_done() < steps) {
    const auto start = Clock::now();
    const StepResult result = step_or_explain_oom(trainer, batches);
    const int64_t done = trainer.steps_done();
    recorder.log(trainer, result, seconds_since(start));
    monitor.show({"training", done, steps, fmt::format("loss {:.4g}", result.loss)});

    skips_in_a_row = result.skipped ? skips_in_a_row + 1 : 0;
    if (skips_in_a_row == 1)
      monitor.note(fmt::format("Skipped step {}: its loss or gradient was not finite.", done));
    if (skips_in_a_row >= patience) {
      throw Error(
          "the loss or its gradient was not finite for {} steps in a row, up to step {}. {}. Start "
          "again with --overwrite and a lower train.rate, or --precision fp32",
          skips_in_a_row, done,
          saved_step == 0 ? "Nothing was saved"
                          : fmt::format("The checkpoint of step {} is intact", saved_step));
    }

    // While steps fail, the weights may be the cause: keep the checkpoint from before.
    const bool stop = trainer.ranks().total(monitor.stop_requested() ? 1 : 0) > 0;
    const bool due = stop || seconds_since(saved_at) >= trainer.options().checkpoint_seconds;
    if (done == steps || (due && !result.skipped)) {
      recorder.checkpoint(trainer);
      saved_step = done;
      saved_at = Clock::now();
    }
    if (stop && done < steps) {
      trainer.ranks().barrier();  // the first rank to exit ends the job, so wait for the checkpoint
      throw Interrupted("stopped, with step {} of {} saved", saved_step, steps);
    }
  }
}

}  // namespace pointveil
