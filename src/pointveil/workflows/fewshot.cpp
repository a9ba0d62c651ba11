#include "pointveil/metrics/paired_t.h"
#include "pointveil/train/loop.h"
#include "pointveil/workflows/run_monitor.h"
#include "pointveil/workflows/shape_model.h"
#include "pointveil/workflows/start.h"
#include "pointveil/workflows/training_set.h"

namespace pointveil {
namespace {

constexpr int64_t kQueries = 20;  // of each class, as the papers have it
constexpr int64_t kMaxEpisodes = 10'000;

/// Scores an episode's queries at its end and, if asked to, after each epoch.
class EpisodeScorer final : public Recorder {
 public:
  EpisodeScorer(const SavedModel& model, const data::LabelledShapes& episode, bool each_epoch)
      : model_(model, 0), episode_(episode), each_epoch_(each_epoch) {}

  void log(const Trainer& trainer, const StepResult& /*result*/, double /*seconds*/) override {
    const auto epochs = [&](int64_t steps) { return std::floor(trainer.schedule().epochs(steps)); };
    if (each_epoch_ && epochs(trainer.steps_done()) > epochs(trainer.steps_done() - 1)) accuracy();
  }
  void checkpoint(const Trainer& /*trainer*/) override {}

  double accuracy() {
    Monitor silent;
    const Tensor predicted = model_.classify(episode_.held_out, silent).probabilities.argmax(1);
    const double now =
        100 *
        predicted.eq(episode_.classes_of(episode_.held_out)).to(at::kDouble).mean().item<double>();
    best = std::max(best, now);
    return now;
  }

  double best = 0;

 private:
  ShapeModel model_;
  const data::LabelledShapes& episode_;
  bool each_epoch_;
};

/// The accuracy after the last step, and the best that was seen.
std::pair<double, double> run_episode(const Pretrained& from, const Config& config,
                                      const TrainingSet& data, const data::LabelledShapes& episode,
                                      bool each_epoch, Monitor& monitor) {
  const Method method = config.method();
  const SavedModel model{config, method.build()};
  model.task->initialise(method.train.seed);
  from.copy_into(model.task->encoder(), config);
  Trainer trainer(*model.task, method.train, data.size);
  const std::unique_ptr<BatchSource> batches = data.batches(*model.task, trainer);
  EpisodeScorer scorer(model, episode, each_epoch);
  train(trainer, *batches, scorer, monitor);
  const double last = scorer.accuracy();
  return {last, scorer.best};
}

}  // namespace

Json fewshot(const FewshotRequest& request, Monitor& outer) {
  if (request.ways < 2 || request.shots < 1 || request.episodes < 1 ||
      request.episodes > kMaxEpisodes) {
    throw UsageError("--ways must be at least 2, --shots at least 1, and --episodes from 1 to {}",
                     kMaxEpisodes);
  }
  const ComputeScope scope(request.compute);
  const Pretrained from(request.run);
  FinetuneRequest tuning{
      {.data = request.data, .recipe = request.recipe, .reading = request.reading}, "classify"};
  if (tuning.recipe.name.empty()) {
    tuning.recipe.name = from.is_paper_size() ? "few-shot" : "few-shot-small";
    tuning.recipe.keeps_points = false;
    outer.note(fmt::format("Using the recipe {}.", tuning.recipe.name));
  }
  const Config common = finetuning_config(tuning, &from, outer);
  const int64_t seed = common.method().train.seed;
  const data::ShapeSet set(request.data, request.reading);
  const bool is_published =
      set.episode(request.ways, request.shots, request.episodes - 1).has_value();
  if (is_published && !request.classes.empty())
    throw UsageError("published episodes have their own classes: leave out --classes");
  const auto shapes = is_published ? data::LabelledShapes{.held_out_name = "published episodes"}
                                   : data::LabelledShapes::read(set, request.classes, seed, outer);

  RunMonitor monitor(outer);
  const std::set<uint64_t> pretrained_on = from.model().all_seen();
  bool saw_queries = false;
  std::vector<double> last;
  std::vector<double> best;
  Json rows;
  for (int64_t number = 0; number < request.episodes; ++number) {
    monitor.run = fmt::format("episode {} of {}", number + 1, request.episodes);
    Random random("episode", {seed, number});
    const data::LabelledShapes episode =
        is_published ? data::LabelledShapes::read(*set.episode(request.ways, request.shots, number),
                                                  {}, seed, monitor)
                     : shapes.episode(request.ways, request.shots, kQueries, random);
    for (const data::Shape& query : episode.held_out) {
      saw_queries = saw_queries || pretrained_on.contains(query.hash) ||
                    std::ranges::count(episode.train, query.hash, &data::Shape::hash) > 0;
    }
    Config config = common;
    config.settings["train"]["seed"] = random.below(1 << 30);
    const TrainingSet data = TrainingSet::of_labelled(set, episode, config, monitor);
    std::tie(last.emplace_back(), best.emplace_back()) =
        run_episode(from, config, data, episode, request.best_epoch, monitor);
    rows.push_back({{"episode", number + 1},
                    {"accuracy", last.back()},
                    {"queries", episode.held_out.size()},
                    {"classes", episode.classes}});
  }

  Json result{{"mean", Spread::of(last).mean}, {"std", or_null(Spread::of(last).deviation)}};
  Json warnings = Json::array();
  if (request.best_epoch) {
    result.update({{"best_epoch_on_test_mean", Spread::of(best).mean},
                   {"best_epoch_on_test_std", or_null(Spread::of(best).deviation)}});
    warnings.push_back(
        "The best epoch is picked on the scored shapes, as the papers do, so its figure is too "
        "high.");
  }
  if (from.model().config.method().needs_labels) warnings.push_back(kFromLabelsWarning);
  if (saw_queries)
    warnings.push_back("Some of the scored shapes were trained on, or pre-trained on.");
  if (!from.model().caveat().empty()) warnings.push_back(from.model().caveat());
  result.update({{"ways", request.ways},
                 {"shots", request.shots},
                 {"recipe", common.recipe},
                 {"split", shapes.held_out_name},
                 {"synthetic", set.synthetic()},
                 {"scored_on_trained_data", saw_queries},
                 {"episodes", rows},
                 {"warnings", warnings}});
  return result;
}

}  // namespace pointveil
