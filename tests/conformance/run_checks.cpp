// The checks of whole runs and of their files.

#include "conformance/checks.h"
#include "conformance/tiny_data.h"
#include "pointveil/inference/arrays.h"
#include "pointveil/inference/features.h"
#include "pointveil/io/safetensors.h"
#include "pointveil/run/checkpoint.h"
#include "pointveil/run/run_folder.h"
#include "support/scenes.h"

namespace pointveil::test {
namespace {

class StopHalfway final : public Monitor {
 public:
  void show(const Progress& progress) override {
    is_due_ = progress.stage == "training" && 2 * progress.done >= progress.total;
  }
  bool stop_requested() const override { return is_due_; }

 private:
  bool is_due_ = false;
};

void expect_identical(const NamedTensors& actual, const NamedTensors& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  std::vector<std::string> different;
  for (const auto& [name, values] : expected) {
    const Tensor& other = actual.at(name);
    if (values.defined() != other.defined() || (values.defined() && !values.equal(other)))
      different.push_back(name);
  }
  EXPECT_THAT(different, testing::IsEmpty());
}

/// Trains without the commands, which keep no model in memory that has not been through a file.
SavedModel train_in_memory(const TinyRun& run) {
  SavedModel model{.config = run.data().config,
                   .task = run.initialised_task(),
                   .steps_done = run.data().config.steps()};
  model.config.compute = {kOneCore};
  Trainer trainer(*model.task, run.recipe().train(), run.data().dataset->size());
  const std::unique_ptr<BatchSource> batches = run.data().batches(*model.task, trainer);
  while (trainer.steps_done() < model.steps_done) trainer.step(*batches);
  model.task->eval();
  return model;
}

/// These also depend on what inference does not use, such as a decoder or a teacher.
NamedTensors loss_sums(Task& task, const Clouds& clouds) {
  NamedTensors sums;
  for (const auto& [name, loss] : task.losses(prepared(task, clouds))) sums[name] = loss.sum;
  return sums;
}

/// `Result` is a `Prediction` or an `inference::Output`.
template <typename Result>
NamedTensors tensors_of(const Result& result) {
  return {{"codes", result.codes},
          {"confidence", result.confidence},
          {"boxes", result.boxes},
          {"categories", result.categories}};
}

}  // namespace

void check_exact_resume(const TinyRun& run) {
  const Scratch scratch;
  const RunFolder whole{scratch.path / "whole"};
  const RunFolder stopped{scratch.path / "stopped"};
  Monitor silent;
  StopHalfway halfway;
  run.train(whole.path, kOneCore, silent);
  ASSERT_THROW(run.train(stopped.path, kOneCore, halfway), Interrupted);
  const NamedTensors at_stop = TensorFile::read(stopped.state_file()).tensors;
  ASSERT_GT(at_stop.at("steps_done").item<int64_t>(), 0);
  resume({.run = stopped.path, .compute = kOneCore}, silent);

  const NamedTensors expected = TensorFile::read(whole.state_file()).tensors;
  EXPECT_EQ(expected.at("steps_skipped").item<int64_t>(), 0);
  expect_identical(TensorFile::read(stopped.state_file()).tensors, expected);
}

void check_save_and_load(const TinyRun& run) {
  const Scratch scratch;
  const Path file = scratch.path / "model.safetensors";
  const SavedModel trained = train_in_memory(run);
  trained.save(file);
  expect_identical(loss_sums(*SavedModel::load(file).task, run.clouds(0)),
                   loss_sums(*trained.task, run.clouds(0)));

  // So short a training leaves a detector with no box above its usual threshold.
  const std::optional<double> min_score =
      run.recipe().task().flags.contains("--min-score") ? std::optional(0.0) : std::nullopt;
  const Model loaded(file, {.compute = kOneCore, .min_score = min_score});
  const Points points = unseen_points(run.recipe().task().data);
  const std::string category = unseen_category(run.recipe().task());
  const inference::InferenceOptions options{.reading = trained.config.reading_for({}),
                                            .min_score = min_score};
  const auto output_of = [&](const inference::Predictor& predictor) {
    Monitor silent;
    return predict_arrays(predictor, points.xyz, points.fields, category, silent);
  };
  if (trained.task->encoder().has_point_features()) {
    const inference::FeaturePredictor features(trained.for_inference(), options);
    EXPECT_TRUE(loaded.embed(points).equal(output_of(features).features)) << "the features";
  }
  if (run.recipe().task().needs_labels()) {
    const Prediction prediction = loaded.predict(points, category);
    EXPECT_GT(prediction.codes.numel(), 0) << "the tiny recipe must predict something";
    expect_identical(tensors_of(prediction), tensors_of(output_of(*trained.predictor(options))));
  }
}

void check_commands(const TinyRun& run, const Compute& compute) {
  const Scratch scratch;
  const Path folder = scratch.path / "run";
  Monitor silent;
  run.train(folder, compute, silent);
  const SavedModel saved = SavedModel::load(folder);
  EXPECT_TRUE(saved.is_finished());
  EXPECT_EQ(saved.config.compute.device, compute.device);

  const TaskSpec& task = run.recipe().task();
  const Model model(folder, {.compute = compute});
  const Points points = unseen_points(task.data);
  if (saved.task->encoder().has_point_features()) EXPECT_TRUE(all_finite(model.embed(points)));
  if (!task.needs_labels()) return;
  for (const int64_t code : as_vector(model.predict(points, unseen_category(task)).codes.flatten()))
    ASSERT_TRUE(model.classes().contains(code)) << code;
  const Json scores =
      evaluate({.run = folder, .data = tiny_data_for(task).string(), .compute = compute}, silent);
  EXPECT_EQ(scores.at("split"), "test");
  EXPECT_TRUE(scores.at(scores.at("metric").get<std::string>()).is_number()) << scores;
}

}  // namespace pointveil::test
