#include "pointveil/core/hash.h"
#include "pointveil/data/labels/partial_labels.h"
#include "pointveil/inference/semantic_segmentation/semantic_segmentation.h"
#include "pointveil/metrics/confusion.h"
#include "pointveil/tasks/pictures.h"

namespace pointveil::inference {
namespace {

class MeanIou final : public Metric {
 public:
  MeanIou(const Predictor& predictor, std::vector<int64_t> codes)
      : labels_(predictor.labels()), scored_(std::move(codes)) {}

  void add(const Source& source, const Output& output) override {
    const data::Scan& scan = std::get<SceneSource>(source).scene.scan;
    const auto codes = elements<int32_t>(output.codes);
    const bool draws = drawn_.pictures.empty();  // the report shows the first scan that is scored
    const uint64_t one_in = 1 + scan.summary.usable / kMaxPointsDrawn;
    std::vector<double> drawn;
    scan.store->for_each([&](const io::ScanPoint& point) {
      if (codes[point.row] == io::kNoCode) return;
      const int64_t truth = labels_.class_index_of(point.code);
      const int64_t predicted = labels_.class_index_of(codes[point.row]);
      if (truth >= 0) {
        confusion_.add(truth, predicted);
      } else if (contains(
                     std::ranges::find(partial_, point.code, &data::PartialLabel::code)->excluded,
                     predicted)) {
        confusion_.add_false_positive(predicted);
      }
      if (!draws || scramble(point.row) % one_in != 0) return;
      drawn.insert(drawn.end(), {point.xyz[0], point.xyz[1], point.xyz[2],
                                 static_cast<double>(truth), static_cast<double>(predicted)});
    });
    if (drawn.empty()) return;
    const Tensor rows = at::tensor(drawn).view({-1, 5});
    drawn_.draw(scan.path.filename().string(), rows.slice(1, 0, 3), rows.select(1, 3),
                rows.select(1, 4), layer_names("class", labels_.classes));
  }

  Evaluation result() const override {
    Evaluation result = drawn_;
    Json per_class;
    Json absent = Json::array();
    std::vector<double> ious;
    for (int64_t row = 0; row < std::ssize(labels_.classes); ++row) {
      const int64_t code = labels_.classes[row];
      const std::string name = data::name_of(labels_.names, code);
      const int64_t support = confusion_.support(row);
      const auto iou = support > 0 ? confusion_.iou_of(row) : std::nullopt;
      if (iou) ious.push_back(*iou);
      if (support == 0 && contains(scored_, code)) {
        absent.push_back(
            {{"absent_class", name}, {"code", code}, {"predicted", confusion_.predictions(row)}});
      } else if (support > 0 && support < kMinPointsToScore) {
        result.warnings.push_back(fmt::format(
            "The class {} has too few scored points ({}) for a reliable IoU.", name, support));
      }
      per_class.push_back({{"class", name},
                           {"code", code},
                           {"points", support},
                           {"iou", or_null(iou)},
                           {"accuracy", or_null(confusion_.accuracy_of(row))}});
    }
    if (!absent.empty()) {
      result.warnings.push_back(fmt::format(
          "The data lacks {} of the {} scored classes, so miou is the mean over the others. If "
          "the data has merged classes, --map merges the model's too.",
          absent.size(), absent.size() + ious.size()));
    }
    result.metric = "miou";
    result.scores = {{"miou", mean_of_scores(ious)}, {"accuracy", confusion_.accuracy()}};
    result.details = {
        {"per_class", per_class}, {"absent_classes", absent}, {"confusion", confusion_.counts()}};
    return result;
  }

 private:
  const data::LabelMap& labels_;
  std::vector<data::PartialLabel> partial_ = data::partial_labels_of(labels_);
  std::vector<int64_t> scored_;
  Confusion confusion_{std::ssize(labels_.classes)};
  Evaluation drawn_;
};

}  // namespace

std::unique_ptr<Metric> miou_metric(const Predictor& predictor, std::vector<int64_t> codes) {
  return std::make_unique<MeanIou>(predictor, std::move(codes));
}

}  // namespace pointveil::inference
