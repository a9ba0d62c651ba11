#pragma once

#include <deque>

#include "pointveil/core/settings.h"
#include "pointveil/inference/evaluation.h"
#include "pointveil/inference/file_jobs.h"

// The registry of encoders and tasks. A registration is all that the program knows of a component,
// and one from outside the library works like a built-in one. See docs/methods.md.

namespace pointveil {

using transforms::DataKind;

using EncoderFactory = std::function<std::shared_ptr<Encoder>(const transforms::InputOptions&)>;
using TaskFactory =
    std::function<std::shared_ptr<Task>(const EncoderMaker&, const transforms::InputOptions&)>;

struct EncoderSpec {
  std::string name;  ///< `encoder.name` in a recipe
  std::string description;
  /// An encoder of scenes also serves objects, which it gets in voxels, and frames. The others
  /// serve their own kind alone.
  DataKind data = DataKind::kObjects;
  /// Reads the recipe's `encoder` section: usually `parse_encoder<Type, Options>`.
  std::function<EncoderFactory(Settings&)> parse;
  /// With more parameters, a fine-tuning from it takes the papers' recipe and not the small one.
  int64_t max_small_parameters = 10'000'000;
  /// The key of a list that scales with a shape's number of points, such as its patch counts.
  std::string scales_with_points;
  std::string default_head;      ///< of a task with several heads; empty to follow the data
  bool takes_attributes = true;  ///< false if it ignores the points' input features
  /// As `TaskSpec::tiny_recipe`, with any task. It may be empty if another one has this encoder.
  std::string tiny_recipe;
};

struct TaskSpec {
  std::string name;  ///< `task.name` in a recipe
  std::string description;
  DataKind data = DataKind::kObjects;
  /// Reads the recipe's `task` section: usually `parse_task<Type, Options>`. A downstream task must
  /// declare `classes`, which is filled in from the data.
  std::function<TaskFactory(Settings&)> parse;
  /// A whole recipe, as YAML, that is small enough for the conformance test.
  std::string tiny_recipe;
  /// Whether its loss compares the samples of a rank's batch with each other. Its result then
  /// depends on the number of ranks, which the conformance test allows for.
  bool has_in_batch_negatives = false;

  // The rest is for downstream tasks, which learn from labels.

  inference::PredictorFactory predictor;
  inference::MetricFactory metric;
  inference::Writer writer;
  /// The names of the default recipes. `small` also stands in for the others, if they are empty.
  struct Recipes {
    std::string small, few_labels, paper_size;
    double max_few_labels = 30;  ///< of each scene or class
  } recipes;
  /// If it is one of several heads: the value of `--task`, while `name` is that of `--head`.
  std::string family;
  /// Which head of a family is the default depends on the data.
  enum class Default : uint8_t { kNever, kIndoors, kOutdoors } default_for = Default::kNever;
  bool needs_parts = false;  ///< its shapes need a label for each point
  /// The task-specific flags that it accepts, of --keep, --unlabelled, --category, --min-score,
  /// --iou and --size.
  std::set<std::string> flags;
  /// Fills in the settings, other than `task.classes`, that follow the training data.
  std::function<void(const data::DataStats&, Json& settings, std::vector<std::string>& notes)>
      fit_to_data;
  /// A run that keeps the head of `--from` takes over its `task` settings, except for these. They
  /// suit that run's labels, and do not change the head's shape.
  std::vector<std::string> not_inherited;

  bool needs_labels() const { return predictor != nullptr; }
  /// The value of `--task`.
  const std::string& task_name() const { return family.empty() ? name : family; }
  /// Refuses each flag that was given (true) but is not for this task.
  void check_flags(const std::map<std::string, bool>& given) const;
};

/// These add a component, and refuse a name that is taken. They are not thread-safe, so call them
/// before any job starts.
void register_encoder(EncoderSpec spec);
void register_task(TaskSpec spec);

/// In the order of registration, which begins with the built-in ones.
const std::deque<EncoderSpec>& encoder_specs();
const std::deque<TaskSpec>& task_specs();

/// The downstream tasks that `--task` selects: one, or the heads of a family. An unknown name is a
/// `UsageError`.
std::vector<const TaskSpec*> tasks_named(const std::string& task_name);

/// The first downstream task for this kind of data, which `probe` and `fewshot` imitate.
const TaskSpec& basic_task(DataKind kind);

/// For an encoder that is made from its options and, if it takes that, the number of input
/// features.
template <typename Type, typename Options>
EncoderFactory parse_encoder(Settings& settings) {
  return [options =
              settings.parse<Options>()]([[maybe_unused]] const transforms::InputOptions& input) {
    if constexpr (std::is_constructible_v<Type, Options, int64_t>) {
      return std::make_shared<Type>(options, input.feature_count());
    } else {
      return std::make_shared<Type>(options);
    }
  };
}

/// For a task of objects that is made from an encoder and its options, or a task of scans that is
/// made from an `EncoderMaker`, its options and its input.
template <typename Type, typename Options>
TaskFactory parse_task(Settings& settings) {
  return [options = settings.parse<Options>()](
             const EncoderMaker& make_encoder,
             [[maybe_unused]] const transforms::InputOptions& input) {
    if constexpr (std::is_constructible_v<Type, EncoderMaker, Options, transforms::SceneInput>) {
      return std::make_shared<Type>(make_encoder, options, input.scenes());
    } else if constexpr (std::is_constructible_v<Type, EncoderMaker, Options,
                                                 transforms::FrameInput>) {
      return std::make_shared<Type>(make_encoder, options, input.frames());
    } else {
      return std::make_shared<Type>(make_encoder(), options);
    }
  };
}

/// For `TaskSpec::predictor`, if the type has the constructor of `Predictor`.
template <typename Type>
std::unique_ptr<inference::Predictor> make_predictor(inference::TrainedModel model,
                                                     inference::InferenceOptions options) {
  return std::make_unique<Type>(std::move(model), std::move(options));
}

/// For `TaskSpec::metric`, if the type is made from the predictor and the codes to score.
template <typename Type>
std::unique_ptr<inference::Metric> make_metric(const inference::Predictor& predictor,
                                               std::vector<int64_t> codes) {
  return std::make_unique<Type>(predictor, std::move(codes));
}

}  // namespace pointveil
