#include "pointveil/run/run_report.h"

#include <fstream>

#include "pointveil/core/error.h"
#include "pointveil/core/hash.h"
#include "pointveil/io/yaml.h"
#include "pointveil/report/curves.h"
#include "pointveil/report/report.h"
#include "pointveil/run/metrics_log.h"

namespace pointveil {
namespace {

/// Null if the file is missing or damaged: the report then lacks that part.
Json optional_part(const Path& path) {
  const Json part = Json::parse(std::ifstream(path), nullptr, /*allow_exceptions=*/false);
  return part.is_discarded() ? Json() : part;
}

Json curves_of(const RunFolder& folder, int64_t steps_done) {
  report::Curves curves(steps_done);
  MetricsLog::read(folder.metrics_file(), steps_done, [&](const Json& row) {
    const auto add = [&](const std::string& name, const Json& value) {
      if (value.is_number()) curves.add(name, row["step"], value);
    };
    for (const char* name : {"loss", "rate", "gradient_norm"}) add(name, row.value(name, Json()));
    const Json measures = row.value("measures", Json());
    for (const auto& measure : measures.items()) add(measure.key(), measure.value());
    const Json validation = row.value("validation", Json());
    for (const auto& score : validation.items()) add("validation: " + score.key(), score.value());
    const Json losses = row.value("losses", Json());
    if (losses.size() < 2) return;  // it would repeat the total
    for (const auto& loss : losses.items()) add("loss: " + loss.key(), loss.value());
  });
  return curves.to_json();
}

/// The scores of the model at `steps`, the latest first. The file holds the latest, with the others
/// in its "earlier".
std::vector<Json> stored_scores(const RunFolder& folder, int64_t steps) {
  Json latest = optional_part(folder.scores_file());
  if (!latest.contains("steps") || latest["steps"] != steps) return {};
  std::vector<Json> all = latest.value("earlier", std::vector<Json>());
  latest.erase("earlier");
  all.insert(all.begin(), latest);
  return all;
}

/// Whether two scores are by one command, on one split of one data set.
bool is_same_measurement(const Json& one, const Json& other) {
  const auto agree = [&](const char* key) {
    return one.value(key, Json()) == other.value(key, Json());
  };
  return agree("data") && agree("split") && agree("metric") &&
         (agree("data_id") || !one.contains("data_id") || !other.contains("data_id"));
}

}  // namespace

Json progress_of(const RunFolder& folder, int64_t steps_done) {
  Json loss;
  int64_t skipped = 0;
  double seconds = 0;
  Json best = Json::object();
  MetricsLog::read(folder.metrics_file(), steps_done, [&](const Json& row) {
    seconds += row.value("seconds", 0.0);
    for (const Json& score : row.value("validation", Json())) {
      if (score.is_number() && (best.empty() || score > best["best_validation"]))
        best = {{"best_validation", score}, {"best_step", row["step"]}};
    }
    if (row.value("skipped", false)) {
      ++skipped;
    } else {
      loss = row.value("loss", Json());
    }
  });
  Json progress{{"steps", steps_done}, {"loss", loss}, {"skipped", skipped}, {"seconds", seconds}};
  progress.update(best);
  return progress;
}

Json named_pictures(std::vector<Picture> pictures, const RunConfig& config) {
  for (Picture& picture : pictures) {
    for (Picture::Layer& layer : picture.layers)
      layer.name = config.stats.name_of_layer(layer.name);
  }
  return report::pictures_json(pictures);
}

void write_report(const RunFolder& folder, const SavedModel& model) {
  RunConfig shown = model.config;
  // Reports are passed around, and a path may name a user or a client.
  shown.data.path = Path(shown.data.path).filename().string();
  if (shown.pretrained) shown.pretrained->path = Path(shown.pretrained->path).filename().string();
  Json facts{{"command", shown.command},
             {"recipe", shown.recipe_name},
             {"data", shown.data.path + (shown.fingerprint.synthetic ? " (synthetic)" : "")},
             {"samples", shown.fingerprint.samples},
             {"encoder_parameters", model.task->encoder().parameter_count()},
             {"finished", model.is_finished()}};
  facts.update(progress_of(folder, model.steps_done));

  std::vector<Json> scores = stored_scores(folder, model.steps_done);
  for (Json& one : scores) one.erase("data_id");
  const report::Page page{.title = std::filesystem::canonical(folder.path).filename().string(),
                          .facts = facts,
                          .curves = curves_of(folder, model.steps_done),
                          .scores = scores,
                          .pictures = optional_part(folder.pictures_file()),
                          .settings = to_yaml(shown.to_json())};
  write_atomically(folder.report_file(), page.html());
}

Json add_to_report(const Path& run, const SavedModel& model, const Path& data, Json scores,
                   const std::vector<Picture>& pictures, Monitor& monitor) {
  scores["data"] = std::filesystem::weakly_canonical(data).filename().string();
  if (!std::filesystem::is_directory(run)) return scores;
  const RunFolder folder{run};
  scores["steps"] = model.steps_done;
  try {
    Json stored = scores;
    stored["pictures"] = named_pictures(pictures, model.config);
    // Folders may share a name, and a path may name a user or a client.
    stored["data_id"] = hash_text(std::filesystem::weakly_canonical(data).string());
    for (Json& earlier : stored_scores(folder, model.steps_done)) {
      earlier.erase("pictures");
      if (!is_same_measurement(earlier, stored)) stored["earlier"].push_back(earlier);
    }
    write_atomically(folder.scores_file(), to_text(stored) + '\n');
    write_report(folder, model);
    scores["report"] = folder.report_file().string();
  } catch (const Error& cause) {
    monitor.note(fmt::format("The scores are not in the report: {}.", cause.what()));
  }
  return scores;
}

}  // namespace pointveil
