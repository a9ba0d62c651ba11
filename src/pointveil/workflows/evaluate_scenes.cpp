#include <numeric>
#include <ranges>

#include "pointveil/core/hash.h"
#include "pointveil/data/scenes/held_out_blocks.h"
#include "pointveil/data/scenes/scan_set.h"
#include "pointveil/metrics/confusion.h"
#include "pointveil/tasks/pictures.h"
#include "pointveil/workflows/heads.h"
#include "pointveil/workflows/scene_model.h"

namespace pointveil {
namespace {

using data::CodeMap;
using data::Scan;
using data::Split;

/// The score of a set of scans, and an account of the points that are not in it.
class Evaluation {
 public:
  /// `scored` are the codes to score, among the model's.
  Evaluation(const SceneModel& model, const data::ReadOptions& reading, std::vector<int64_t> scored)
      : model_(model),
        reading_(reading),
        scored_{{}, std::move(scored)},
        blocks_{model.saved.config.data.value("block_side", 1.0), model.saved.held_out},
        confusion_(std::ssize(model.label_map.classes)) {}

  bool has_labels(const Scan& scan) const {
    return std::ranges::any_of(scored_.classes,
                               [&](int64_t code) { return scan.summary.codes.contains(code); });
  }

  void add(const inference::SceneContext& scene, const std::function<void(int64_t)>& advance) {
    const Scan& scan = scene.own;
    account_for(scan.summary);
    std::ranges::copy(model_.check(scan, reading_), std::back_inserter(warnings_));

    const SavedModel& saved = model_.saved;
    const bool only_blocks = saved.config.data.value("held_out", false) &&
                             saved.trained_on.contains(scan.summary.placed_hash);
    used_blocks_ = used_blocks_ || only_blocks;
    if (const auto used = saved.labels_used.find(scan.summary.placed_hash);
        only_blocks && used != saved.labels_used.end())
      labels_used_ += used->second;
    if (!only_blocks && saved.steps_done > 0 && saved.used_labels_of(scan.summary.geometry_hash)) {
      trained_ = true;
      warnings_.push_back(fmt::format("The model was trained on {}.", scan.path.string()));
    } else if (saved.pretrained_on.contains(scan.summary.geometry_hash)) {
      trained_ = true;
      warnings_.push_back(
          fmt::format("The encoder was pre-trained on the points of {}.", scan.path.string()));
    }
    const bool draws = drawn_.empty();
    const uint64_t one_in = 1 + scan.summary.usable / kMaxPointsDrawn;
    if (draws) drawn_name_ = scan.path.filename().string();
    model_.labeller.label(
        scene,
        [&](const io::ScanPoint& point) {
          return scored_.row_of(point.code) >= 0 && (!only_blocks || blocks_.holds(point.xyz));
        },
        [&](const io::ScanPoint& point, int64_t predicted, float /*confidence*/) {
          confusion_.add(model_.label_map.row_of(point.code), predicted);
          if (!draws || scramble(point.row) % one_in != 0) return;
          drawn_.insert(drawn_.end(), {point.xyz[0], point.xyz[1], point.xyz[2],
                                       static_cast<double>(model_.label_map.row_of(point.code)),
                                       static_cast<double>(predicted)});
        },
        advance);
  }

  /// Truth beside prediction, on some points of the first scan that was scored.
  std::vector<Picture> pictures() const {
    if (drawn_.empty()) return {};
    const Tensor rows = at::tensor(drawn_).view({-1, 5});
    const auto names = layer_names("class", model_.label_map.classes);
    std::vector both{label_picture("Truth", rows.slice(1, 0, 3), rows.select(1, 3), names),
                     label_picture("Prediction", rows.slice(1, 0, 3), rows.select(1, 4), names)};
    for (Picture& picture : both) picture.row = drawn_name_;
    return both;
  }

  Json result(Split split) const {
    Json rows = Json::array();
    Json absent = Json::array();
    std::vector<double> ious;
    std::vector<std::string> warnings = warnings_;
    int64_t scored = 0;
    for (int64_t row = 0; const int64_t code : model_.label_map.classes) {
      const std::string name = data::name_of(model_.label_map.names, code);
      const int64_t support = confusion_.support(row);
      const auto iou = support > 0 ? confusion_.iou_of(row) : std::nullopt;
      if (iou) ious.push_back(*iou);
      if (support == 0 && scored_.row_of(code) >= 0) {
        absent.push_back(
            {{"absent_class", name}, {"code", code}, {"predicted", confusion_.predictions(row)}});
      } else if (support > 0 && support < kMinPointsToScore) {
        warnings.push_back(fmt::format(
            "Only {} points of {} are scored, so miou says little of it.", support, name));
      }
      rows.push_back({{"class", name},
                      {"code", code},
                      {"points", support},
                      {"iou", or_null(iou)},
                      {"accuracy", or_null(confusion_.accuracy_of(row))}});
      scored += confusion_.support(row++);
    }
    if (scored == 0) throw Error("no labelled point is held out to score: add a test folder");
    if (!absent.empty()) {
      warnings.push_back(fmt::format(
          "The data has no point of {} of the model's classes, so miou is the mean over the other "
          "{}. If it has merged them, --map scores the model so too.",
          absent.size(), ious.size()));
    }
    if (4 * of_no_class_ > points_) {
      warnings.push_back(fmt::format(
          "{:.0f}% of the points have none of the model's classes, so the score says nothing of "
          "them. If their code means one of those, give --map.",
          100 * static_cast<double>(of_no_class_) / static_cast<double>(points_)));
    }
    return {{"miou", std::reduce(ious.begin(), ious.end()) / static_cast<double>(ious.size())},
            {"accuracy", confusion_.accuracy()},
            {"metric", "miou"},
            {"split", used_blocks_ ? "held-out blocks" : data::name_of(split)},
            {"points", points_},
            {"scored", scored},
            {"not_scored_percent",
             100 * static_cast<double>(points_ - scored) / static_cast<double>(points_)},
            {"not_scored", not_scored(scored)},
            {"views", model_.labeller.tiling.views},
            {"scored_on_trained_data", trained_},
            {"warnings", warnings},
            {"per_class", rows},
            {"absent_classes", absent},
            {"confusion", confusion_.counts()}};
  }

 private:
  void account_for(const data::ScanSummary& summary) {
    points_ += summary.facts.points;
    left_out_["withheld"] += summary.withheld;
    left_out_["not finite"] += summary.not_finite;
    for (const auto& [code, count] : summary.codes) {
      if (scored_.row_of(code) >= 0) continue;
      if (code >= 0 && model_.label_map.row_of(code) < 0) of_no_class_ += count;
      const data::Meaning meaning = model_.label_map.meaning_of(code, summary.facts);
      left_out_[meaning == data::Meaning::kClass   ? fmt::format("code {}", code)
                : meaning == data::Meaning::kNoise ? "noise"
                                                   : "unlabelled"] += count;
    }
  }

  Json not_scored(int64_t scored) const {
    Json reasons = Json::object();
    int64_t rest = points_ - scored;
    for (const auto& [reason, count] : left_out_) {
      if (count > 0) reasons[reason] = count;
      rest -= count;
    }
    const int64_t trained = model_.saved.labels_used.empty() ? rest : std::min(rest, labels_used_);
    if (trained > 0) reasons["trained on"] = trained;
    if (rest > trained) reasons["beyond --labels"] = rest - trained;
    return reasons;
  }

  const SceneModel& model_;
  const data::ReadOptions& reading_;
  data::LabelMap scored_;
  data::HeldOutBlocks blocks_;
  Confusion confusion_;
  int64_t points_ = 0;
  int64_t labels_used_ = 0;
  int64_t of_no_class_ = 0;  ///< points with a code that the model lacks
  std::map<std::string, int64_t> left_out_;
  std::vector<std::string> warnings_;
  std::vector<double> drawn_;  ///< rows of x, y, z, truth and prediction
  std::string drawn_name_;
  bool trained_ = false;
  bool used_blocks_ = false;
};

}  // namespace

Evaluated evaluate_scenes(const SavedModel& saved, const EvaluateRequest& request,
                          Monitor& monitor) {
  data::ReadOptions reading = saved.reading_for(request.reading);
  reading.ground_truth = true;
  const data::ScanSet set(request.data, reading);

  set.tell_notes(monitor);
  for (const Split split : {Split::kTest, Split::kVal, Split::kNone, Split::kTrain}) {
    if (!set.may_have_labels(split)) continue;
    // A class that the ground truth no longer has is scored as the one that it was merged into.
    CodeMap merges = set.merges_in(split);
    SceneModel model(saved, request.tiling);
    std::erase_if(merges.targets,
                  [&](const auto& rule) { return model.label_map.row_of(rule.first) < 0; });
    model.map_classes(merges.then(reading.new_rules()).of_lost_codes());
    model.adopt(set.common_names());
    Evaluation evaluation(model, reading, model.codes_to_score(request.classes));

    std::vector<data::ScanSource> sources = set.sources(split);
    for (data::ScanSource& source : sources) source.codes = source.codes.then(merges);
    const std::vector<Scan> scans =
        data::read_all(sources, reading, model.label_map, data::Need::kSurvey, monitor);
    if (std::ranges::none_of(scans, [&](const Scan& scan) { return evaluation.has_labels(scan); }))
      continue;

    Progress progress{"labelling"};
    for (const Scan& scan : scans) progress.total += scan.summary.usable;
    monitor.show(progress);
    inference::Mosaic mosaic = model.mosaic_of(scans, sources, reading, monitor);
    for (size_t i = 0; i < scans.size(); ++i) {
      evaluation.add(mosaic.around(i), [&](int64_t points) {
        progress.done += points;
        monitor.show_or_stop(progress);
      });
    }
    Json result = evaluation.result(split);
    result["synthetic"] = set.synthetic();
    return {result, evaluation.pictures()};
  }
  throw Error("{} has no point whose ground truth is one of the model's classes, {}", request.data,
              fmt::join(std::views::keys(saved.classes()), ","));
}

}  // namespace pointveil
