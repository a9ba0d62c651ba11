#include "pointveil/data/labels/partial_labels.h"
#include "pointveil/data/scenes/held_out_blocks.h"
#include "pointveil/data/scenes/scan_set.h"
#include "pointveil/inference/ground_truth/splits.h"

namespace pointveil::inference {
namespace {

/// Counts the points that are scored, and why each of the others is not.
struct Coverage {
  void add_scan(const data::ScanSummary& summary, const data::LabelMap& labels,
                const data::LabelMap& scored_classes) {
    points += summary.facts.points;
    reasons["withheld"] += summary.withheld;
    reasons["not finite"] += summary.not_finite;
    for (const auto& [code, count] : summary.codes) {
      if (scored_classes.class_index_of(code) >= 0) continue;
      if (code >= 0 && labels.class_index_of(code) < 0) of_other_classes += count;
      const data::Meaning meaning = labels.meaning_of(code, summary.facts);
      reasons[meaning == data::Meaning::kClass   ? fmt::format("code {}", code)
              : meaning == data::Meaning::kNoise ? "noise"
                                                 : "unlabelled"] += count;
    }
  }

  /// The points that no reason accounts for lie outside the held-out blocks.
  Json to_json(bool had_budget) const {
    Json not_scored = Json::object();
    int64_t rest = points - scored;
    for (const auto& [reason, count] : reasons) {
      if (count > 0) not_scored[reason] = count;
      rest -= count;
    }
    const int64_t trained = had_budget ? std::min(rest, labels_used) : rest;
    if (trained > 0) not_scored["trained on"] = trained;
    if (rest > trained) not_scored["beyond --labels"] = rest - trained;
    return {{"points", points},
            {"scored", scored},
            {"not_scored_percent", percent(points - scored)},
            {"not_scored", not_scored}};
  }

  double percent(int64_t count) const {
    return 100 * static_cast<double>(count) / static_cast<double>(points);
  }

  int64_t points = 0, scored = 0, labels_used = 0, of_other_classes = 0;
  std::map<std::string, int64_t> reasons;
};

Evaluation score_scans(const EvaluationJob& job, const Predictor& predictor,
                       const data::LabelMap& scored_classes, const std::vector<data::Scan>& scans,
                       Mosaic mosaic, data::LeakageCheck& leakage, Monitor& monitor) {
  const data::Provenance& seen = job.model.provenance;
  const data::HeldOutBlocks blocks{job.model.block_side, seen.held_out};
  const std::unique_ptr<Metric> metric = job.make_metric(predictor, scored_classes.classes);
  data::LabelMap scored_codes = scored_classes;
  for (const data::PartialLabel& label : data::partial_labels_of(predictor.labels()))
    scored_codes.classes.push_back(label.code);
  Coverage coverage;
  std::vector<std::string> warnings;
  bool used_blocks = false;
  Progress progress = progress_through(scans, "labelling", monitor);
  for (size_t i = 0; i < scans.size(); ++i) {
    const data::ScanSummary& summary = scans[i].summary;
    const bool only_blocks =
        blocks.side > 0 && seen.trained_on.contains(summary.geometry_and_unit_hash);
    used_blocks |= only_blocks;
    if (only_blocks)
      coverage.labels_used += find_or(seen.labels_used, summary.geometry_and_unit_hash, 0);
    coverage.add_scan(summary, predictor.labels(), scored_codes);
    leakage.add(summary.geometry_hash, scans[i].path.string(), only_blocks);

    const auto is_scored = [&](const io::ScanPoint& point) {
      return scored_codes.class_index_of(point.code) >= 0 &&
             (!only_blocks || blocks.holds(point.xyz));
    };
    const Source source =
        SceneSource{mosaic.around(i), &progress, is_scored, /*needs_confidence=*/false};
    const Output output = predictor.predict(source, monitor);
    metric->add(source, output);
    coverage.scored += output.codes.ge(0).count_nonzero().item<int64_t>();
    add_warnings(warnings, output.warnings);
  }
  if (coverage.scored == 0)
    throw Error("no labelled point is held out to score: add a test folder");

  Evaluation result = metric->result();
  result.warnings.insert(result.warnings.begin(), warnings.begin(), warnings.end());
  if (4 * coverage.of_other_classes > coverage.points) {
    result.warnings.push_back(fmt::format(
        "{:.0f}% of the points have none of the model's classes, so the score says nothing of "
        "them. If their code means one of those, give --map.",
        coverage.percent(coverage.of_other_classes)));
  }
  if (used_blocks) result.split = "held-out blocks";
  result.coverage = coverage.to_json(/*had_budget=*/!seen.labels_used.empty());
  result.coverage["views"] = job.options.tiling.views;
  return result;
}

}  // namespace

Evaluation evaluate_scenes(const EvaluationJob& job, Monitor& monitor) {
  data::ReadOptions reading = job.options.reading;
  reading.ground_truth = true;
  const data::ScanSet set(job.data, reading);

  const auto score = [&](data::Split split,
                         data::LeakageCheck& leakage) -> std::optional<Evaluation> {
    if (!set.may_have_labels(split)) return std::nullopt;
    const std::unique_ptr<Predictor> predictor = job.make_predictor(job.model, job.options);
    // A class that the ground truth has merged into another is scored as that one.
    data::CodeMap merges = set.merges_in(split);
    std::erase_if(merges.targets, [&](const auto& rule) {
      return predictor->labels().class_index_of(rule.first) < 0;
    });
    predictor->map_classes(merges.then(reading.new_rules()).for_removed_codes());
    predictor->add_names(set.common_names());
    const data::LabelMap scored_classes{.classes = predictor->codes_to_score(job.classes)};

    std::vector<data::ScanSource> sources = set.sources(split);
    for (data::ScanSource& source : sources) source.codes = source.codes.then(merges);
    const std::vector<data::Scan> scans =
        data::read_all(sources, reading, predictor->labels(), data::Scan::Keep::kSummary, monitor);
    const auto has_ground_truth = [&](const data::Scan& scan) {
      return std::ranges::any_of(scored_classes.classes,
                                 [&](int64_t code) { return scan.summary.codes.contains(code); });
    };
    if (std::ranges::none_of(scans, has_ground_truth)) return std::nullopt;
    return score_scans(job, *predictor, scored_classes, scans,
                       predictor->mosaic_of(scans, sources, reading, monitor), leakage, monitor);
  };
  if (auto result = score_first_split(set, job, "scans", monitor, score)) return *result;
  throw Error("{} has no point whose ground truth is one of the model's classes, {}", job.data,
              fmt::join(job.model.stats.labels.classes, ","));
}

}  // namespace pointveil::inference
