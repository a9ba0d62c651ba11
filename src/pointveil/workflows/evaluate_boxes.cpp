#include "pointveil/core/text.h"
#include "pointveil/data/detection/frame_set.h"
#include "pointveil/data/detection/held_out_frames.h"
#include "pointveil/inference/windows.h"
#include "pointveil/metrics/indoor_ap.h"
#include "pointveil/metrics/waymo_ap.h"
#include "pointveil/ops/box_groups.h"
#include "pointveil/workflows/heads.h"
#include "pointveil/workflows/scene_model.h"

namespace pointveil {
namespace {

using data::Frame;
using data::Split;

constexpr size_t kFramesDrawn = 2;

std::vector<Box> boxes_in(const std::vector<Object>& objects) {
  std::vector<Box> boxes;
  for (const Object& object : objects) {
    if (!object.neutral) boxes.push_back(object.box);
  }
  return boxes;
}

/// The measures of one class.
class Scorer {
 public:
  virtual ~Scorer() = default;
  virtual void add(const std::vector<Object>& truth, const Tensor& found, const Tensor& scores) = 0;
  /// Each is a percentage, or null. Those whose names begin with "ap" are averaged over the
  /// classes.
  virtual Json measures() const = 0;
};

class IndoorScorer final : public Scorer {
  void add(const std::vector<Object>& truth, const Tensor& found, const Tensor& scores) override {
    ap_.add(as_tensor(boxes_in(truth)), found, scores);
  }
  Json measures() const override {
    return {{"ap25", or_null(ap_.at(0.25))},
            {"ap50", or_null(ap_.at(0.5))},
            {"recall25", or_null(ap_.recall_at(0.25))}};
  }

  IndoorAp ap_;
};

class OutdoorScorer final : public Scorer {
 public:
  explicit OutdoorScorer(double iou)
      : iou_(iou), volume_(iou, ops::Overlap::kVolume), ground_(iou, ops::Overlap::kGround) {}

 private:
  void add(const std::vector<Object>& truth, const Tensor& found, const Tensor& scores) override {
    volume_.add(truth, found, scores);
    ground_.add(truth, found, scores);
  }
  Json measures() const override {
    Json all{{"iou", iou_}};
    for (const int64_t level : {2, 1}) {
      for (const WaymoAp* ap : {&volume_, &ground_}) {
        const std::string suffix =
            fmt::format("{}{}", ap == &ground_ ? "_bev" : "", level == 1 ? "_l1" : "");
        const std::optional<WaymoAp::Result> result = ap->at_level(level);
        all["ap" + suffix] = result ? Json(result->ap) : Json();
        all["aph" + suffix] = result ? Json(result->aph) : Json();
      }
    }
    return all;
  }

  double iou_;
  WaymoAp volume_, ground_;
};

/// Boxes that are far apart cannot match, so a large scan counts as many small ones.
void add_in_groups(Scorer& scorer, const std::vector<Object>& truth, const Tensor& found,
                   const Tensor& scores) {
  constexpr int64_t kMaxPairsAtOnce = 20'000;
  if (found.size(0) * std::ssize(truth) <= kMaxPairsAtOnce) {
    scorer.add(truth, found, scores);
    return;
  }
  std::vector<Box> boxes(truth.size());
  std::ranges::transform(truth, boxes.begin(), &Object::box);
  for (const ops::BoxGroup& near : ops::overlapping_groups(as_tensor(boxes), found)) {
    std::vector<Object> some;
    some.reserve(near.of_a.size());
    for (const int64_t row : near.of_a) some.push_back(truth[row]);
    const Tensor rows = at::tensor(near.of_b, at::kLong);
    scorer.add(some, gather_rows(found, rows), gather_rows(scores, rows));
  }
}

using ScorerMaker = std::function<std::unique_ptr<Scorer>(const std::string& class_name)>;

class BoxEvaluation {
 public:
  BoxEvaluation(const SavedModel& saved, const EvaluateRequest& request, const ScorerMaker& make,
                Monitor& monitor)
      : model_(saved, {}),
        set_(request.data, saved.reading_for(request.reading), /*with_objects=*/true),
        monitor_(monitor) {
    for (const int64_t code : model_.codes_to_score(request.classes))
      classes_[code].scorer = make(data::name_of(model_.label_map.names, code));
    set_.tell_notes(monitor);
    for (const Split split : {Split::kTest, Split::kVal, Split::kNone, Split::kTrain}) {
      const std::vector<data::ScanSource> sources = set_.labelled(split);
      if (sources.empty()) continue;
      split_ = data::name_of(split);
      score(to_score(set_.read(sources, data::Need::kSurvey, monitor)));
      return;
    }
    throw Error("{} has no scan with a file of boxes", request.data);
  }

  Evaluated result(const std::string& metric) const {
    Json rows = Json::array();
    std::map<std::string, std::vector<double>> of_classes;
    Json scores;
    for (const auto& [code, own] : classes_) {
      rows.push_back({{"class", data::name_of(model_.label_map.names, code)},
                      {"code", code},
                      {"boxes", own.boxes}});
      const Json measures = own.scorer->measures();
      rows.back().update(measures);
      for (const auto& measure : measures.items()) {
        if (!measure.key().starts_with("ap")) continue;
        std::vector<double>& values = of_classes[measure.key()];
        if (measure.value().is_number()) values.push_back(measure.value());
        scores[measure.key()] =
            values.empty() ? Json() : Json(at::tensor(values).mean().item<double>());
      }
    }
    if (scores[metric].is_null()) {
      throw Error(
          "no box to score has points and one of the model's classes{}",
          unknown_.empty() ? "" : fmt::format(". There are only {}", fmt::join(unknown_, ", ")));
    }
    scores.update({{"metric", metric},
                   {"split", split_},
                   {"scans", scans_},
                   {"synthetic", set_.synthetic()},
                   {"scored_on_trained_data", trained_ + pretrained_ > 0},
                   {"warnings", warnings()},
                   {"per_class", rows}});
    return {scores, pictures_};
  }

 private:
  struct Class {
    std::unique_ptr<Scorer> scorer;
    int64_t boxes = 0;
  };

  /// Where training held a part of this data out, that part alone.
  std::vector<Frame> to_score(const std::vector<Frame>& frames) {
    const SavedModel& saved = model_.saved;
    const int64_t seed = saved.config.method().train.seed;
    std::vector<Frame> held;
    for (const Frame& frame : frames) {
      if (const auto part = data::held_out_part(frame, saved.held_out, seed))
        held.emplace_back(frame).part = *part;
    }
    if (!held.empty()) {
      split_ = "held out";
      return held;
    }
    trained_ = std::ranges::count_if(frames, [&](const Frame& frame) {
      return saved.steps_done > 0 && saved.trained_on.contains(frame.scan.summary.geometry_hash);
    });
    return frames;
  }

  void score(const std::vector<Frame>& frames) {
    const auto& detector = dynamic_cast<const Detector&>(*model_.saved.task);
    for (const Frame& surveyed : frames) {
      monitor_.show_or_stop({"detecting", scans_++, std::ssize(frames)});
      pretrained_ +=
          model_.saved.pretrained_on.contains(surveyed.scan.summary.geometry_hash) ? 1 : 0;
      // A strip is seen with all that is around it, but scored alone.
      Frame frame = surveyed.loaded();
      const data::Area part = std::exchange(frame.part, data::Area::everywhere());
      frame.count_points();
      if (auto doubts = model_.check(frame.scan, set_.reading()); doubts_.empty())
        doubts_ = std::move(doubts);
      const Detections everywhere =
          about(frame.scan.path, [&] { return inference::detect(detector, frame, monitor_); });
      add(frame, part, inference::centred_in(part, everywhere));
    }
    monitor_.show({"detecting", scans_, scans_});
  }

  void add(const Frame& frame, const data::Area& part, const Detections& found) {
    std::map<int64_t, std::vector<Object>> truth;
    for (const Object& object : frame.objects()) {
      if (!part.holds(object.box.centre)) continue;
      const int64_t code = data::code_of_label(model_.label_map.names, object.label).value_or(-1);
      if (model_.label_map.row_of(code) < 0 && !object.neutral && unknown_.size() < 100)
        unknown_.insert(object.label);
      truth[code].push_back(object);
    }
    std::vector<Box> drawn;
    std::vector<int64_t> drawn_rows;
    for (auto& [code, own] : classes_) {
      const Tensor scores = found.chances.select(1, model_.label_map.row_of(code));
      add_in_groups(*own.scorer, truth[code], found.boxes.index({scores > 0}),
                    scores.index({scores > 0}));
      std::ranges::copy(boxes_in(truth[code]), std::back_inserter(drawn));
      own.boxes += std::ssize(drawn) - std::ssize(drawn_rows);
      drawn_rows.resize(drawn.size(), model_.label_map.row_of(code));
    }
    if (pictures_.size() >= 2 * kFramesDrawn || drawn.empty()) return;
    const PointCloud points = frame.cloud(part, drawn[0].centre, kMaxPointsDrawn);
    if (points.size() == 0) return;
    const Tensor xyz = points.xyz.to(at::kDouble) + at::tensor(points.origin, at::kDouble);
    for (Picture& picture : detection_pictures(xyz, {as_tensor(drawn), at::tensor(drawn_rows)},
                                               found, model_.label_map.classes))
      pictures_.emplace_back(std::move(picture)).row = frame.scan.path.filename().string();
  }

  std::vector<std::string> warnings() const {
    std::vector<std::string> all = doubts_;
    if (trained_ > 0)
      all.push_back(fmt::format("The model was trained on {} of these scans.", trained_));
    if (pretrained_ > 0)
      all.push_back(fmt::format("The encoder was pre-trained on the points of {} of these scans.",
                                pretrained_));
    if (!unknown_.empty())
      all.push_back(fmt::format("The model has no class {}, so those boxes are not scored.",
                                fmt::join(unknown_, ", ")));
    if (set_.layout == "KITTI")
      all.emplace_back(
          "This is not KITTI's official measure. predict --format kitti writes files for its kit.");
    return all;
  }

  SceneModel model_;
  data::FrameSet set_;
  Monitor& monitor_;
  std::map<int64_t, Class> classes_;
  std::string split_;
  int64_t scans_ = 0, trained_ = 0, pretrained_ = 0;
  std::set<std::string> unknown_;
  std::vector<std::string> doubts_;
  std::vector<Picture> pictures_;
};

}  // namespace

Evaluated evaluate_indoors(const SavedModel& saved, const EvaluateRequest& request,
                           Monitor& monitor) {
  const auto make = [](const std::string& /*class_name*/) {
    return std::make_unique<IndoorScorer>();
  };
  return BoxEvaluation(saved, request, make, monitor).result("ap25");
}

Evaluated evaluate_outdoors(const SavedModel& saved, const EvaluateRequest& request,
                            Monitor& monitor) {
  if (request.iou && !(*request.iou > 0 && *request.iou < 1))
    throw UsageError("--iou must be between 0 and 1, but is {}", *request.iou);
  const auto make = [&](const std::string& class_name) {
    static const std::set<std::string> vehicles{"vehicle", "car", "van", "truck", "bus"};
    return std::make_unique<OutdoorScorer>(
        request.iou.value_or(vehicles.contains(lower_case(class_name)) ? 0.7 : 0.5));
  };
  return BoxEvaluation(saved, request, make, monitor).result("aph");
}

}  // namespace pointveil
