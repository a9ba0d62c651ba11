#include "pointveil/inference/classification/classification.h"
#include "pointveil/metrics/confusion.h"
#include "pointveil/tasks/pictures.h"

namespace pointveil::inference {
namespace {

class Accuracy final : public Metric {
 public:
  explicit Accuracy(const Predictor& predictor) : predictor_(predictor) {}

  void add(const Source& source, const Output& output) override {
    for (const data::Shape& shape : std::get<ObjectSource>(source).shapes)
      truth_.push_back(predictor_.row_of_name(shape.label));
    for (const int64_t code : elements<int64_t>(output.codes))
      predicted_.push_back(predictor_.labels().class_index_of(code));
    if (output.features.defined()) features_.push_back(output.features);
  }

  Evaluation result() const override {
    const std::vector<std::string> names = predictor_.class_names();
    Confusion confusion(std::ssize(names));
    for (size_t i = 0; i < truth_.size(); ++i) confusion.add(truth_[i], predicted_[i]);
    Json per_class;
    std::vector<double> accuracies;
    for (int64_t row = 0; row < std::ssize(names); ++row) {
      const std::optional<double> accuracy = confusion.accuracy_of(row);
      if (accuracy) accuracies.push_back(*accuracy);
      per_class.push_back({{"class", names[row]},
                           {"shapes", confusion.support(row)},
                           {"accuracy", or_null(accuracy)}});
    }
    Evaluation result{
        "accuracy",
        {{"accuracy", confusion.accuracy()}, {"class_accuracy", mean_of_scores(accuracies)}},
        {{"per_class", per_class}, {"confusion", confusion.counts()}}};
    if (!features_.empty()) {
      result.draw("A dot for each shape, at the principal components of its features",
                  principal_components(at::cat(features_)), at::tensor(truth_),
                  at::tensor(predicted_), names);
    }
    return result;
  }

 private:
  const Predictor& predictor_;
  std::vector<int64_t> truth_, predicted_;  ///< rows of the classes
  std::vector<Tensor> features_;
};

}  // namespace

std::unique_ptr<Metric> accuracy_metric(const Predictor& predictor,
                                        std::vector<int64_t> /*codes*/) {
  return std::make_unique<Accuracy>(predictor);
}

}  // namespace pointveil::inference
