#include "pointveil/inference/classification/classification.h"
#include "pointveil/tasks/classification/classification.h"

namespace pointveil::inference {
namespace {

class ShapeClassifier final : public Predictor {
 public:
  using Predictor::Predictor;

  Output predict(const Source& source, Monitor& monitor) const override {
    auto& task = dynamic_cast<Classification&>(*model_.task);
    if (task.is_training()) task.eval();
    const auto shapes = std::get<ObjectSource>(source).shapes;
    const Tensor logits = at::zeros({std::ssize(shapes), std::ssize(labels().classes)});
    Output output{.features = at::empty({std::ssize(shapes), 2 * task.encoder().width()})};
    for_each_batch(
        shapes, model_.input.shapes().points, "classifying", monitor,
        [&](int64_t first, auto some) {
          for (int64_t vote = 0; vote < votes(); ++vote) {
            std::vector<Sample> samples;
            for (const data::Shape& shape : some) {
              Random fixed("inference");
              task.prepare(samples.emplace_back(view_of(shape.points(), {}, vote).input), fixed);
            }
            const Batch batch(samples);
            const Tensor summaries = task.summaries(batch);
            if (vote == 0) output.features.narrow(0, first, batch.size()).copy_(summaries);
            logits.narrow(0, first, batch.size()).add_(task.logits(summaries, batch).cpu());
          }
        });
    const auto [confidence, rows] = (require_finite(logits) / votes()).softmax(1).max(1);
    output.codes = gather_rows(at::tensor(labels().classes), rows);
    output.confidence = confidence;
    flag_unusual_sizes(shapes, task.options(), output);
    return output;
  }

 private:
  /// A model that is told sizes is misled by a shape in another unit.
  static void flag_unusual_sizes(std::span<const data::Shape> shapes,
                                 const ClassificationOptions& task, Output& output) {
    output.unusual_size = at::zeros({std::ssize(shapes)}, at::kBool);
    for (size_t i = 0; i < shapes.size() && task.size; ++i) {
      const double radius = shapes[i].radius;
      if (radius >= task.least_size / 2 && radius <= task.most_size * 2) continue;
      elements<bool>(output.unusual_size)[i] = true;
      add_warnings(output.warnings,
                   {{fmt::format("{} has a radius of {:.3g}, and the training shapes {:.3g} to "
                                 "{:.3g}: is it in another unit?",
                                 shapes[i].name, radius, task.least_size, task.most_size)}});
    }
  }
};

}  // namespace

std::unique_ptr<Predictor> shape_classifier(TrainedModel model, InferenceOptions options) {
  return std::make_unique<ShapeClassifier>(std::move(model), std::move(options));
}

}  // namespace pointveil::inference
