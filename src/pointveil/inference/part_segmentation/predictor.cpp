#include <torch/utils.h>

#include "pointveil/core/text.h"
#include "pointveil/inference/part_segmentation/part_segmentation.h"
#include "pointveil/tasks/part_segmentation/part_segmentation.h"

namespace pointveil::inference {
namespace {

class PartSegmenter final : public Predictor {
 public:
  using Predictor::Predictor;

  bool labels_parts() const override { return true; }
  data::ClassNames classes() const override {
    return names_of(task_.options().parts, model_.stats.part_names);
  }

  Output predict(const Source& source, Monitor& monitor) const override {
    const auto& [shapes, whole, up, category] = std::get<ObjectSource>(source);
    const int64_t count = std::ssize(shapes);
    const torch::NoGradGuard no_grad;
    Output output{.codes = at::empty({0}, at::kLong),
                  .confidence = at::empty({0}),
                  .categories = at::empty({count}, at::kLong)};
    for (int64_t i = 0; i < count; ++i) {
      if (count > 1) monitor.show_or_stop({"labelling", i, count});
      const PointCloud samples = shapes[i].points();
      int64_t row = category_row(shapes[i], category);
      if (row < 0) row = task_.likeliest_category(logits_at(samples, samples.xyz, row));
      const Tensor queries = whole.empty() ? samples.xyz : up.to_z_up(whole[i].cloud.xyz);
      const auto [confidence, parts] =
          task_.probabilities(logits_at(samples, queries, row), row).max(1);

      if (i == 0) {
        output.codes = at::full({count, (whole.empty() ? queries : whole[0].coordinates).size(0)},
                                -1, at::kLong);
        output.confidence = at::zeros(output.codes.sizes());
      }
      const Tensor finite = whole.empty() ? at::arange(queries.size(0)) : whole[i].finite_rows();
      output.codes[i].index_copy_(0, finite, gather_rows(at::tensor(task_.options().parts), parts));
      output.confidence[i].index_copy_(0, finite, confidence);
      output.categories[i] = labels().classes[row];
    }
    return output;
  }

  int64_t category_row(const data::Shape& shape, const std::string& given) const override {
    if (const int64_t row = row_of_name(given.empty() ? shape.label : given); row >= 0) return row;
    if (!given.empty())
      throw UsageError("--category: the model has no class '{}': {}", given,
                       suggest(given, class_names()));
    if (labels().classes.size() == 1) return 0;
    if (task_.options().category_dropout > 0) return -1;
    throw UsageError(
        "this model must be told the class of {}: give --category, or a folder for each class",
        shape.name);
  }

 private:
  /// The mean over the votes of the logits at `queries` [Q, 3], as [Q, parts].
  Tensor logits_at(const PointCloud& shape, const Tensor& queries, int64_t category) const {
    Tensor sum = at::zeros({});
    for (int64_t vote = 0; vote < votes(); ++vote) {
      auto [input, placed] = view_of(shape, queries, vote);
      input.fields["class"] = at::full({1}, category, at::kLong);
      sum = sum + task_.part_logits(input, placed);
    }
    return require_finite(sum) / votes();
  }

  const PartSegmentation& task_ = dynamic_cast<const PartSegmentation&>(*model_.task);
};

}  // namespace

std::unique_ptr<Predictor> part_segmenter(TrainedModel model, InferenceOptions options) {
  return std::make_unique<PartSegmenter>(std::move(model), std::move(options));
}

}  // namespace pointveil::inference
