#include "pointveil/inference/semantic_segmentation/semantic_segmentation.h"

namespace pointveil::inference {
namespace {

class PointSegmenter final : public Predictor {
 public:
  using Predictor::Predictor;

  Output predict(const Source& source, Monitor& monitor) const override {
    const auto& input = std::get<SceneSource>(source);
    const int64_t points = input.scene.scan.summary.facts.points;
    const Output output{.codes = at::full({points}, io::kNoCode, at::kInt),
                        .confidence = at::zeros({input.needs_confidence ? points : 0}),
                        .warnings = check(input.scene.scan)};
    const auto codes = elements<int32_t>(output.codes);
    const auto confidence = elements<float>(output.confidence);
    const auto record = [&](const io::ScanPoint& point, int64_t row, float probability) {
      codes[point.row] = static_cast<int32_t>(labels().classes[row]);
      if (input.needs_confidence) confidence[point.row] = probability;
    };
    about(input.scene.scan.path,
          [&] { tiles().label(input.scene, input.wanted, record, input.counter(monitor)); });
    return output;
  }
};

}  // namespace

std::unique_ptr<Predictor> point_segmenter(TrainedModel model, InferenceOptions options) {
  return std::make_unique<PointSegmenter>(std::move(model), std::move(options));
}

}  // namespace pointveil::inference
