#include "pointveil/inference/part_segmentation/part_segmentation.h"
#include "pointveil/metrics/confusion.h"
#include "pointveil/metrics/part_iou.h"
#include "pointveil/tasks/part_segmentation/part_segmentation.h"
#include "pointveil/tasks/pictures.h"

namespace pointveil::inference {
namespace {

class PartMetric final : public Metric {
 public:
  explicit PartMetric(const Predictor& predictor) : predictor_(predictor) {}

  void add(const Source& source, const Output& output) override {
    const data::Shape& shape = std::get<ObjectSource>(source).shapes[0];
    const PointCloud cloud = shape.points();
    const int64_t category = predictor_.row_of_name(shape.label);
    const Tensor& codes = cloud.fields.at("part");
    const Tensor truth = options_.rows_of(codes, category);
    const Tensor predicted = options_.rows_of(output.codes[0], category);

    // A part that the model lacks gets a row beyond the model's, so it counts and is never right.
    const Tensor is_unknown = truth.lt(0) & codes.ge(0);
    const Tensor extended = at::where(is_unknown, codes + std::ssize(options_.parts), truth);
    const Tensor unknown = std::get<0>(at::_unique(extended.index({is_unknown})));
    std::vector<int64_t> parts = options_.outputs_of_category(category);
    std::ranges::copy(elements<int64_t>(unknown), std::back_inserter(parts));
    ious_.add(category, parts, extended, predicted);

    unknown_points_ += is_unknown.sum().item<int64_t>();
    labelled_ += codes.ge(0).sum().item<double>();
    correct_ += truth.eq(predicted).sum().item<double>();
    for (size_t i = 0; const int64_t row : elements<int64_t>(truth)) {
      if (const int64_t guess = elements<int64_t>(predicted)[i++]; row >= 0)
        confusion_.add(row, guess);
    }
    // The report shows the first shape of up to three categories.
    if (ious_.shapes_of(category) == 1 && drawn_.pictures.size() < 6)
      drawn_.draw(Path(shape.name).filename().string(), cloud.xyz, truth, predicted,
                  layer_names("part", options_.parts));
  }

  Evaluation result() const override {
    Evaluation result = drawn_;
    result.metric = "miou_instance";
    result.scores = {{"miou_instance", ious_.instance_miou()},
                     {"miou_class", ious_.class_miou()},
                     {"accuracy", 100 * correct_ / labelled_}};
    if (unknown_points_ > 0) {
      result.warnings.push_back(fmt::format(
          "{} points count as wrong, as no training shape of their class had their part.",
          unknown_points_));
    }
    for (int64_t row = 0; const std::string& name : predictor_.class_names()) {
      result.details["per_class"].push_back({{"class", name},
                                             {"shapes", ious_.shapes_of(row)},
                                             {"miou", or_null(ious_.iou_of(row))}});
      ++row;
    }
    for (const std::string& layer : layer_names("part", options_.parts))
      result.details["confusion_names"].push_back(predictor_.model().stats.name_of_layer(layer));
    result.details["confusion"] = confusion_.counts();
    return result;
  }

 private:
  const Predictor& predictor_;
  const PartOptions& options_ =
      dynamic_cast<const PartSegmentation&>(*predictor_.model().task).options();
  PartIou ious_;
  Confusion confusion_{std::ssize(options_.parts)};
  int64_t unknown_points_ = 0;
  double labelled_ = 0, correct_ = 0;
  Evaluation drawn_;
};

}  // namespace

std::unique_ptr<Metric> part_iou_metric(const Predictor& predictor,
                                        std::vector<int64_t> /*codes*/) {
  return std::make_unique<PartMetric>(predictor);
}

}  // namespace pointveil::inference
