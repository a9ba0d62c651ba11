#include "pointveil/core/text.h"
#include "pointveil/data/detection/frame_set.h"
#include "pointveil/inference/detection/detection.h"
#include "pointveil/inference/detection/windows.h"
#include "pointveil/metrics/indoor_ap.h"
#include "pointveil/metrics/waymo_ap.h"
#include "pointveil/ops/box_groups.h"

namespace pointveil::inference {
namespace {

std::vector<Box> boxes_of(const std::vector<Object>& objects) {
  std::vector<Box> boxes;
  for (const Object& object : objects) {
    if (!object.neutral) boxes.push_back(object.box);
  }
  return boxes;
}

// The scores of one class. Each is a percentage or null, and those whose names begin with "ap" are
// averaged over the classes.

struct IndoorScores {
  static constexpr const char* kMetric = "ap25";

  IndoorScores(const std::string& /*name*/, const InferenceOptions& /*options*/) {}
  void add(const std::vector<Object>& truth, const Tensor& boxes, const Tensor& scores) {
    ap.add(as_tensor(boxes_of(truth)), boxes, scores);
  }
  Json to_json() const {
    return {{"ap25", or_null(ap.at(0.25))},
            {"ap50", or_null(ap.at(0.5))},
            {"recall25", or_null(ap.recall_at(0.25))}};
  }

  IndoorAp ap;
};

struct WaymoScores {
  static constexpr const char* kMetric = "aph";

  WaymoScores(const std::string& name, const InferenceOptions& options)
      : iou(options.iou.value_or(
            std::set<std::string>{"vehicle", "car", "van", "truck", "bus"}.contains(
                lower_case(name))
                ? 0.7
                : 0.5)) {
    if (!(iou > 0 && iou < 1)) throw UsageError("--iou must be between 0 and 1, but is {}", iou);
  }
  void add(const std::vector<Object>& truth, const Tensor& boxes, const Tensor& scores) {
    volume.add(truth, boxes, scores);
    bev.add(truth, boxes, scores);
  }
  Json to_json() const {
    Json all{{"iou", iou}};
    for (const int64_t level : {2, 1}) {
      for (const WaymoAp* ap : {&volume, &bev}) {
        const std::string suffix =
            fmt::format("{}{}", ap == &bev ? "_bev" : "", level == 1 ? "_l1" : "");
        const std::optional<WaymoAp::Result> result = ap->at_level(level);
        all["ap" + suffix] = result ? Json(result->ap) : Json();
        all["aph" + suffix] = result ? Json(result->aph) : Json();
      }
    }
    return all;
  }

  double iou;
  WaymoAp volume{iou, ops::Overlap::kVolume}, bev{iou, ops::Overlap::kBev};
};

/// Boxes that are far apart cannot match, so a large scan is scored as many small groups.
void add_in_groups(auto& class_scores, const std::vector<Object>& truth, const Tensor& boxes,
                   const Tensor& scores) {
  constexpr int64_t kMaxPairsAtOnce = 20'000;
  if (boxes.size(0) * std::ssize(truth) <= kMaxPairsAtOnce)
    return class_scores.add(truth, boxes, scores);
  const Tensor true_boxes = as_tensor(transformed(truth, &Object::box));
  for (const ops::BoxGroup& group : ops::overlapping_groups(true_boxes, boxes)) {
    const auto near = transformed(group.rows_a, [&](int64_t row) { return truth[row]; });
    const Tensor rows = at::tensor(group.rows_b, at::kLong);
    class_scores.add(near, gather_rows(boxes, rows), gather_rows(scores, rows));
  }
}

template <typename Scores>
class MeanAp final : public Metric {
 public:
  MeanAp(const Predictor& predictor, const std::vector<int64_t>& codes)
      : labels_(predictor.labels()) {
    for (const int64_t code : codes)
      classes_.try_emplace(code, data::name_of(labels_.names, code), predictor.options());
  }

  void add(const Source& source, const Output& output) override {
    const auto& [frame, area] = std::get<FrameSource>(source);
    const Detections found = centred_in(area, output.candidates);
    std::map<int64_t, std::vector<Object>> truth;
    for (const Object& object : frame.objects()) {
      if (!area.holds(object.box.centre)) continue;
      const int64_t code = data::code_of_label(labels_.names, object.label).value_or(-1);
      if (labels_.class_index_of(code) < 0 && !object.neutral && unknown_.size() < 100)
        unknown_.insert(object.label);
      truth[code].push_back(object);
    }
    std::vector<Box> boxes;
    std::vector<int64_t> rows;
    for (auto& [code, class_scores] : classes_) {
      const Tensor scores = found.class_scores.select(1, labels_.class_index_of(code));
      add_in_groups(class_scores, truth[code], found.boxes.index({scores > 0}),
                    scores.index({scores > 0}));
      append(boxes, boxes_of(truth[code]));
      box_counts_[code] += std::ssize(boxes) - std::ssize(rows);
      rows.resize(boxes.size(), labels_.class_index_of(code));
    }

    if (pictures_.size() >= 4 || boxes.empty()) return;  // the report shows two frames
    const PointCloud points = frame.cloud(area, boxes[0].centre, kMaxPointsDrawn);
    if (points.size() == 0) return;
    const Tensor xyz = points.xyz.to(at::kDouble) + at::tensor(points.origin, at::kDouble);
    for (Picture& picture :
         detection_pictures(xyz, {as_tensor(boxes), at::tensor(rows)}, found, labels_.classes))
      pictures_.emplace_back(std::move(picture)).row = frame.scan.path.filename().string();
  }

  Evaluation result() const override {
    Evaluation result{.metric = Scores::kMetric, .pictures = pictures_};
    std::map<std::string, std::vector<double>> by_name;
    for (const auto& [code, class_scores] : classes_) {
      Json row{{"class", data::name_of(labels_.names, code)},
               {"code", code},
               {"boxes", find_or(box_counts_, code, 0)}};
      row.update(class_scores.to_json());
      for (const auto& score : row.items()) {
        if (!score.key().starts_with("ap")) continue;
        std::vector<double>& values = by_name[score.key()];
        if (score.value().is_number()) values.push_back(score.value());
        result.scores[score.key()] = values.empty() ? Json() : Json(mean_of_scores(values));
      }
      result.details["per_class"].push_back(row);
    }
    if (result.scores[result.metric].is_null()) {
      throw Error(
          "no box to score has points and one of the model's classes{}",
          unknown_.empty() ? "" : fmt::format(". There are only {}", fmt::join(unknown_, ", ")));
    }
    if (!unknown_.empty())
      result.warnings.push_back(fmt::format(
          "The model has no class {}, so those boxes are not scored.", fmt::join(unknown_, ", ")));
    return result;
  }

 private:
  const data::LabelMap& labels_;
  std::map<int64_t, Scores> classes_;
  std::map<int64_t, int64_t> box_counts_;
  std::set<std::string> unknown_;
  std::vector<Picture> pictures_;
};

}  // namespace

std::unique_ptr<Metric> indoor_ap_metric(const Predictor& predictor, std::vector<int64_t> codes) {
  return std::make_unique<MeanAp<IndoorScores>>(predictor, codes);
}

std::unique_ptr<Metric> waymo_ap_metric(const Predictor& predictor, std::vector<int64_t> codes) {
  return std::make_unique<MeanAp<WaymoScores>>(predictor, codes);
}

}  // namespace pointveil::inference
