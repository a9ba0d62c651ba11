#include "pointveil/data/objects/object_dataset.h"
#include "pointveil/metrics/paired_t.h"
#include "pointveil/run/training_data.h"
#include "pointveil/train/loop.h"
#include "pointveil/workflows/run_monitor.h"
#include "pointveil/workflows/start_run.h"

namespace pointveil {
namespace {

constexpr int64_t kQueries = 20;  // of each class, as in the papers
constexpr int64_t kMaxEpisodes = 10'000;

/// Scores an episode's queries at its end and, if asked to, after each epoch.
class EpisodeScorer final : public Recorder {
 public:
  EpisodeScorer(const SavedModel& model, const data::LabelledShapes& episode, bool each_epoch)
      : predictor_(model.predictor({})),
        queries_(episode.held_out),
        truth_(gather_rows(at::tensor(episode.codes), episode.classes_of(queries_))),
        each_epoch_(each_epoch) {}

  void log(const Trainer& trainer, const StepResult& /*result*/, double /*seconds*/) override {
    const auto epochs = [&](int64_t steps) { return std::floor(trainer.schedule().epochs(steps)); };
    if (each_epoch_ && epochs(trainer.steps_done()) > epochs(trainer.steps_done() - 1)) accuracy();
  }
  void checkpoint(const Trainer& /*trainer*/) override {}

  double accuracy() {
    Monitor silent;
    const Tensor predicted = predictor_->predict(inference::ObjectSource{queries_}, silent).codes;
    const double now = 100 * predicted.eq(truth_).to(at::kDouble).mean().item<double>();
    best = std::max(best, now);
    return now;
  }

  double best = 0;

 private:
  std::unique_ptr<inference::Predictor> predictor_;
  const std::vector<data::Shape>& queries_;
  Tensor truth_;
  bool each_epoch_;
};

/// Returns the accuracy after the last step, and the best that was seen.
std::pair<double, double> run_episode(const Pretrained& from, const TrainingData& data,
                                      const data::LabelledShapes& episode, bool each_epoch,
                                      Monitor& monitor) {
  const Recipe& recipe = data.config.recipe;
  const SavedModel model{data.config};
  model.task->initialise(recipe.train().seed);
  from.copy_into(model.task->encoder(), recipe);
  Trainer trainer(*model.task, recipe.train(), data.dataset->size());
  EpisodeScorer scorer(model, episode, each_epoch);
  train(trainer, *data.batches(*model.task, trainer), scorer, monitor);
  const double last = scorer.accuracy();
  return {last, scorer.best};
}

}  // namespace

Json fewshot(const FewshotRequest& request, Monitor& outer) {
  if (request.ways < 2 || request.shots < 1 || request.episodes < 1 ||
      request.episodes > kMaxEpisodes)
    throw UsageError("--ways must be at least 2, --shots at least 1, and --episodes from 1 to {}",
                     kMaxEpisodes);
  const ComputeScope scope(request.compute);
  const Pretrained from(request.run);
  const FinetuneRequest tuning{
      {.data = request.data, .recipe = request.recipe, .reading = request.reading},
      basic_task(DataKind::kObjects).name};
  RunConfig common = finetuning_config(
      tuning, &from, outer, TaskSpec::Recipes{.small = "few-shot-small", .paper_size = "few-shot"});
  common.pretrained->head.reset();  // each episode learns its own classes
  common.check_map(request.reading);
  const int64_t seed = common.recipe.train().seed;

  const data::ShapeSet set(request.data, request.reading);
  const bool is_published =
      set.episode(request.ways, request.shots, request.episodes - 1).has_value();
  if (is_published && !request.classes.empty())
    throw UsageError("published episodes have their own classes: leave out --classes");
  const auto shapes = is_published ? data::LabelledShapes{.held_out_name = "published episodes"}
                                   : data::LabelledShapes::read(set, request.classes, {}, outer);

  RunMonitor monitor(outer);
  const std::set<uint64_t> pretrained_on = from.model().provenance.all_seen();
  bool has_leakage = false;
  std::vector<double> last;
  std::vector<double> best;
  Json rows;
  for (int64_t number = 0; number < request.episodes; ++number) {
    monitor.run = fmt::format("episode {} of {}", number + 1, request.episodes);
    Random random("episode", {seed, number});
    const data::LabelledShapes episode =
        is_published ? data::LabelledShapes::read(*set.episode(request.ways, request.shots, number),
                                                  {}, {}, monitor)
                     : shapes.episode(request.ways, request.shots, kQueries, random);
    has_leakage |= !episode.leakage_warnings(pretrained_on).empty();
    RunConfig config = common;
    config.recipe = common.recipe.with("train", "seed", random.below(1 << 30));
    const auto data = TrainingData::of(config, data::episode_dataset(set, episode), monitor);
    std::tie(last.emplace_back(), best.emplace_back()) =
        run_episode(from, data, episode, request.best_epoch, monitor);
    rows.push_back({{"episode", number + 1},
                    {"accuracy", last.back()},
                    {"queries", episode.held_out.size()},
                    {"classes", episode.classes}});
  }

  Json result{{"mean", ScoreStats::of(last).mean},
              {"std", or_null(ScoreStats::of(last).deviation)}};
  std::vector<std::string> warnings = from.warnings();
  if (request.best_epoch) {
    result.update({{"best_epoch_on_test_mean", ScoreStats::of(best).mean},
                   {"best_epoch_on_test_std", or_null(ScoreStats::of(best).deviation)}});
    warnings.emplace_back(
        "The best epoch is picked on the scored shapes, as the papers do, so its figure is too "
        "high.");
  }
  if (has_leakage)
    warnings.emplace_back("Some of the scored shapes were trained on, or pre-trained on.");
  result.update({{"ways", request.ways},
                 {"shots", request.shots},
                 {"recipe", common.recipe_name},
                 {"split", shapes.held_out_name},
                 {"synthetic", set.synthetic()},
                 {"scored_on_trained_data", has_leakage},
                 {"episodes", rows},
                 {"warnings", warnings}});
  return result;
}

}  // namespace pointveil
