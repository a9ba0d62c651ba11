#pragma once

#include "pointveil/core/json.h"
#include "pointveil/core/picture.h"
#include "pointveil/inference/predictor.h"

namespace pointveil::inference {

/// The scores of a model on one split.
struct Evaluation {
  std::string metric;  ///< the key in `scores` that models are compared by
  Json scores;
  Json details = Json::object();  ///< the scores of each class, and so on
  std::vector<std::string> warnings;
  std::vector<Picture> pictures;

  // `evaluate` fills in the rest.
  std::string split;
  Json coverage = Json::object();  ///< how much was scored, and why the rest was not
  bool synthetic = false;
  bool scored_on_trained_data = false;

  /// Adds pictures of the ground truth and the prediction, which are rows of `names`, side by side.
  void draw(const std::string& caption, const Tensor& xyz, const Tensor& truth,
            const Tensor& predicted, const std::vector<std::string>& names);
  /// What `evaluate --json` prints.
  Json to_json() const;
};

/// Accumulates scores from a model's outputs and the ground truth of their sources.
class Metric {
 public:
  virtual ~Metric() = default;
  virtual void add(const Source& source, const Output& output) = 0;
  virtual Evaluation result() const = 0;
};

/// `codes` are the classes to score. The predictor outlives the metric.
using MetricFactory =
    std::function<std::unique_ptr<Metric>(const Predictor&, std::vector<int64_t> codes)>;

double mean_of_scores(std::span<const double> scores);

struct EvaluationJob {
  std::string data;
  std::vector<std::string> classes;  ///< the codes or names to score; all the model's, if empty
  TrainedModel model;
  InferenceOptions options;
  PredictorFactory make_predictor;
  MetricFactory make_metric;
  std::optional<data::Split> split;
};

/// Scores `job.split`, or else the first of the splits test, val, none and train that has ground
/// truth for the model's classes. Of data that its training held a part out of, it scores that part
/// alone.
Evaluation evaluate(const EvaluationJob& job, Monitor& monitor);

}  // namespace pointveil::inference
