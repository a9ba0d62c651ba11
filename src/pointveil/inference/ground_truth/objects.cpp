#include "pointveil/data/objects/shape_set.h"
#include "pointveil/inference/ground_truth/splits.h"

namespace pointveil::inference {

Evaluation evaluate_objects(const EvaluationJob& job, Monitor& monitor) {
  const std::unique_ptr<Predictor> predictor = job.make_predictor(job.model, job.options);
  const data::Provenance& seen = job.model.provenance;
  const data::ShapeSet set(job.data, job.options.reading);
  const std::vector<int64_t> codes = predictor->codes_to_score(job.classes);
  const std::vector<std::string> classes = predictor->class_names();
  const bool parts = predictor->labels_parts();

  const auto score = [&](data::Split split,
                         data::LeakageCheck& leakage) -> std::optional<Evaluation> {
    std::vector<data::Shape> shapes = set.read(split, monitor, set.labels(parts));
    const bool has_held_out = std::ranges::any_of(
        shapes, [&](const data::Shape& shape) { return seen.held_out.contains(shape.hash); });
    std::vector<data::Shape> scored;
    std::map<std::string, int64_t> not_scored;
    for (data::Shape& shape : shapes) {
      if (shape.label.empty() && classes.size() == 1) shape.label = classes[0];
      const int64_t row = predictor->row_of_name(shape.label);
      if (shape.label.empty() || (parts && !shape.has_parts)) {
        ++not_scored["unlabelled"];
      } else if (row < 0 || !contains(codes, predictor->labels().classes[row])) {
        ++not_scored["class " + shape.label];
      } else if (has_held_out && seen.trained_on.contains(shape.hash)) {
        ++not_scored[seen.used_labels_of(shape.hash) ? "trained on" : "beyond --labels"];
      } else {
        leakage.add(shape.hash, shape.name);
        scored.push_back(shape);
      }
    }
    if (scored.empty()) return std::nullopt;

    const std::unique_ptr<Metric> metric = job.make_metric(*predictor, codes);
    std::vector<std::string> warnings;
    const size_t batch = parts ? 1 : scored.size();  // shapes differ in their number of points
    for (size_t first = 0; first < scored.size(); first += batch) {
      if (parts)
        monitor.show_or_stop({"labelling", static_cast<int64_t>(first), std::ssize(scored)});
      const Source source = ObjectSource{std::span(scored).subspan(first, batch)};
      const Output output = predictor->predict(source, monitor);
      metric->add(source, output);
      add_warnings(warnings, output.warnings);
    }
    if (parts) monitor.show({"labelling", std::ssize(scored), std::ssize(scored)});

    Evaluation result = metric->result();
    append(result.warnings, warnings);
    if (has_held_out) result.split = "held-out shapes";
    result.coverage = {
        {"scored", scored.size()}, {"not_scored", not_scored}, {"votes", predictor->votes()}};
    if (!set.variant.empty()) result.coverage["variant"] = set.variant;
    return result;
  };
  if (auto result = score_first_split(set, job, "shapes", monitor, score)) return *result;
  throw Error("{} has no labelled shape of one of the model's classes: {}", job.data,
              fmt::join(classes, ", "));
}

}  // namespace pointveil::inference
