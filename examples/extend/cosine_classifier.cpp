// A new downstream task: a cosine classifier with CosFace's margin (Wang et al., 2018), scored by
// macro F1. In a program that has this file, `finetune` takes the task "cosine".

#include <pointveil/config/recipe_choice.h>
#include <pointveil/config/registry.h>
#include <pointveil/inference/classification/classification.h>
#include <pointveil/metrics/confusion.h>
#include <pointveil/nn/layers.h>
#include <pointveil/tasks/losses.h>

namespace {

using namespace pointveil;
using namespace pointveil::inference;

/// The `task` section of a recipe.
struct CosineOptions {
  std::vector<int64_t> classes;
  double scale = 10;
  double margin = 0.2;

  void declare(Settings& settings) {
    settings.read("classes", classes, 0, INT32_MAX, "The class codes, which the data fills in.");
    settings.read("scale", scale, 1, 100,
                  "The inverse temperature that turns cosines into logits.");
    settings.read("margin", margin, 0, 1, "What training subtracts from the true class's cosine.");
  }
};

/// The model and its loss. It learns a prototype for each class, and compares shapes with them.
class CosineClassifier final : public Task {
 public:
  CosineClassifier(const std::shared_ptr<Encoder>& encoder, const CosineOptions& options)
      : Task(encoder),
        options_(options),
        norm_(add<nn::BatchNorm>("norm", 2 * encoder->width(), nn::Activation::kNone)),
        prototypes_(register_parameter(
            "prototypes", at::zeros({std::ssize(options.classes), 2 * encoder->width()}))) {}

  void prepare(Sample& sample, Random& random) const override {
    encoder().prepare(sample, random);
    // Every point of a training shape has the index of the shape's class in `classes`.
    sample.add("class", sample.cloud.fields.at("class").slice(0, 0, 1));
  }

  Losses losses(const Batch& batch) override {
    const Tensor& truth = batch.packed("class");
    const Tensor is_true = at::one_hot(truth, std::ssize(options_.classes));
    const Tensor with_margin = logits(batch) - options_.scale * options_.margin * is_true;
    return {{"cosface", mean_of(cross_entropy(with_margin, truth), /*weight=*/1)}};
  }

  /// Returns [shapes, classes].
  Tensor logits(const Batch& batch) const {
    const Tensor embeddings = norm_(encoder().encode(batch).pooled());
    return options_.scale * l2_normalise_rows(embeddings).mm(l2_normalise_rows(prototypes_).t());
  }

 private:
  void reset_parameters(Random& random) override {
    prototypes_.normal_(0, 0.1, random.generator());
  }

  CosineOptions options_;
  nn::BatchNorm& norm_;
  Tensor prototypes_;
};

/// Inference. `evaluate`, `predict` and `Model` all call this.
class CosinePredictor final : public Predictor {
 public:
  using Predictor::Predictor;

  Output predict(const Source& source, Monitor& monitor) const override {
    const auto& task = dynamic_cast<const CosineClassifier&>(*model().task);
    const auto shapes = std::get<ObjectSource>(source).shapes;
    const Tensor codes = at::tensor(labels().classes);
    const Tensor logits = at::zeros({std::ssize(shapes), codes.size(0)});
    const auto classify = [&](int64_t row, std::span<const data::Shape> batch) {
      for (const data::Shape& shape : batch) {
        for (int64_t vote = 0; vote < votes(); ++vote) {  // test-time augmentation, if asked for
          const PointCloud view = view_of(shape.points(), {}, vote).input;
          logits[row] += task.logits(task.encoder().inference_batch(view))[0].cpu() / votes();
        }
        ++row;
      }
    };
    // This uses all threads, turns gradients off, and shows the progress.
    for_each_batch(shapes, model().input.shapes().points, "classifying", monitor, classify);
    const auto [confidence, rows] = require_finite(logits).softmax(1).max(1);
    return {.codes = gather_rows(codes, rows), .confidence = confidence};
  }
};

/// The mean of the classes' F1 scores, in which a rare class counts as much as a common one.
class MacroF1 final : public Metric {
 public:
  MacroF1(const Predictor& predictor, std::vector<int64_t> codes_to_score)
      : predictor_(predictor),
        codes_(std::move(codes_to_score)),
        confusion_(std::ssize(predictor.labels().classes)) {}

  void add(const Source& source, const Output& output) override {
    const auto shapes = std::get<ObjectSource>(source).shapes;
    const auto predicted = elements<int64_t>(output.codes);
    for (size_t i = 0; i < shapes.size(); ++i) {
      confusion_.add(predictor_.row_of_name(shapes[i].label),
                     predictor_.labels().class_index_of(predicted[i]));
    }
  }

  Evaluation result() const override {
    std::vector<double> f1;
    for (const int64_t code : codes_) {
      const int64_t row = predictor_.labels().class_index_of(code);
      const int64_t total = confusion_.support(row) + confusion_.predictions(row);
      if (total > 0) f1.push_back(100.0 * 2 * confusion_.counts()[row][row] / total);
    }
    return {.metric = "macro_f1",
            .scores = {{"macro_f1", mean_of_scores(f1)}, {"accuracy", confusion_.accuracy()}}};
  }

 private:
  const Predictor& predictor_;
  std::vector<int64_t> codes_;
  Confusion confusion_;
};

constexpr const char* kDefaultRecipe = R"(# Classification of your shapes by cosine similarity.
like: classify-small
task: { name: cosine }
)";

// The conformance test trains this.
constexpr const char* kTinyRecipe = R"(
input: { points: 32 }
encoder: { name: point-mae, patches: 4, neighbours: 8, width: 12, embedding: [8, 8, 8], depth: 3 }
task: { name: cosine }
train: { length: 4, unit: steps, batch: 4 }
)";

// This runs before `main`.
[[maybe_unused]] const bool is_registered = [] {
  register_recipe("cosine-small", kDefaultRecipe);
  register_task({.name = "cosine",
                 .description = "Classification of shapes by cosine similarity (CosFace)",
                 .data = DataKind::kObjects,
                 .parse = parse_task<CosineClassifier, CosineOptions>,
                 .tiny_recipe = kTinyRecipe,
                 .predictor = make_predictor<CosinePredictor>,
                 .metric = make_metric<MacroF1>,
                 .writer = write_class_table,
                 .recipes = {.small = "cosine-small"}});
  return true;
}();

}  // namespace
