#include <set>

#include "pointveil/core/hash.h"
#include "pointveil/data/labels/label_budget.h"
#include "pointveil/metrics/paired_t.h"
#include "pointveil/report/report.h"
#include "pointveil/run/pretrained.h"
#include "pointveil/run/run_report.h"
#include "pointveil/workflows/run_monitor.h"
#include "pointveil/workflows/start_run.h"

namespace pointveil {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kMaxSeeds = 100;
constexpr const char* kResultName = "comparison.json";

/// "100-per-scene" for "100/scene", and "10-percent" for "10%".
std::string folder_name(const std::string& labels) {
  if (labels.starts_with('/'))  // a label list; two lists may have the same file name
    return fmt::format("{}-{:04x}", Path(labels).filename().string(), hash_text(labels) & 0xFFFF);
  std::string name;
  for (const char letter : labels)
    name += letter == '/' ? "-per-" : letter == '%' ? "-percent" : std::string(1, letter);
  return name;
}

/// Leaves out the classes that are only kept from `--from`, as the other arms lack those. It is
/// empty, which means all classes, if there are none.
std::vector<std::string> labelled_classes(const Recipe& recipe) {
  const size_t kept = recipe.settings()["task"].value("kept_classes", 0);
  if (kept == 0) return {};
  const auto labelled = std::span(recipe.classes()).first(recipe.classes().size() - kept);
  return transformed(labelled, [](int64_t code) { return std::to_string(code); });
}

class Comparison {
 public:
  Comparison(const CompareRequest& request, Monitor& monitor)
      : request_(request), monitor_(monitor) {
    if (request.seeds < 1 || request.seeds > kMaxSeeds)
      throw UsageError("--seeds must be from 1 to {}, but is {}", kMaxSeeds, request.seeds);
    for (const std::string& text : request.label_counts) {
      const std::string budget = data::LabelBudget::parse(text).text();
      if (!contains(budgets_, budget)) budgets_.push_back(budget);
    }
    if (budgets_.empty()) budgets_ = {"all"};
    // A split that the data lacks is refused before any training.
    if (request.split)
      data::DatasetIndex::of(request.data, request.reading).splits_to_score(request.split);
    const Pretrained from(request.from);
    pretraining_seconds_ = progress_of({request.from}, from.model().steps_done)["seconds"];
    if (request.longer && pretraining_seconds_ == 0) {
      throw UsageError(
          "--longer needs the time that pre-training took: give --from a trained run's folder, "
          "with its metrics.jsonl");
    }
    for (const std::string& warning : from.warnings()) warnings_.insert(warning);
    if (context().collective->is_leader()) claim_folder();
  }

  Json run() {
    Json result;
    for (const std::string& labels : budgets_) {
      rows_.push_back(compare_at(labels));
      result = {{"rows", rows_}, {"runs", runs_}};
      result.update(facts_);
      result["warnings"] = warnings_;
      if (context().collective->is_leader()) write(result);
    }
    result["report"] = (request_.out / "report.html").string();
    return result;
  }

 private:
  void claim_folder() const {
    const Path& out = request_.out;
    if (out.empty()) throw UsageError("--out needs the name of a folder");
    if (fs::exists(out / kResultName)) return;
    const auto is_draft = [](const auto& entry) { return AtomicFile::is_draft(entry.path()); };
    if (fs::exists(out) &&
        !(fs::is_directory(out) && std::ranges::all_of(fs::directory_iterator(out), is_draft))) {
      throw UsageError("{} exists and is not a comparison: give --out a new or empty folder",
                       out.string());
    }
    fs::create_directories(out);
    write_atomically(out / kResultName, "{}\n");
  }

  Json compare_at(const std::string& labels) {
    const Path folder = request_.out / folder_name(labels);
    std::map<std::string, std::vector<double>> scores;
    int64_t longer_steps = 0;
    const int64_t first_seed = request_.recipe.seed.value_or(0);
    for (int64_t seed = first_seed; seed - first_seed < request_.seeds; ++seed) {
      FinetuneRequest tuning = request_;
      tuning.labels = labels;
      tuning.recipe.seed = seed;
      const auto train = [&](const std::string& arm) {
        tuning.out = folder / fmt::format("{}-{}", arm, seed);
        const Json done = train_and_score(tuning, arm, seed);
        scores[arm].push_back(done["score"]);
        return done;
      };
      train("pretrained");

      const TrainOptions adapted = RunFolder{tuning.out}.read_config().recipe.train();
      note_learning_rates(adapted);

      // The other arms copy that run's settings. Those that are only for `--from` have no effect.
      tuning.recipe = {.name = RunFolder{tuning.out}.config_file(),
                       .overrides = adapted.adapts_gently() ? settings_of_full_training(tuning)
                                                            : std::vector<std::string>()};
      tuning.from.clear();
      const Json scratch = train("scratch");
      if (!request_.longer) continue;
      if (longer_steps == 0) {
        const double seconds = std::max(scratch["seconds"].get<double>(), 1e-3);
        longer_steps =
            std::llround(scratch["steps"].get<double>() * (1 + pretraining_seconds_ / seconds));
      }
      tuning.recipe.steps = longer_steps;
      train("scratch_longer");
    }

    Json row{{"labels", labels}};
    const auto add_arm = [&](const std::string& arm) {
      const ScoreStats spread = ScoreStats::of(scores[arm]);
      row.update({{arm, spread.mean}, {arm + "_std", or_null(spread.deviation)}});
    };
    const auto add_gain = [&](const std::string& arm, const std::string& suffix) {
      const Gain gain = Gain::of(scores["pretrained"], scores[arm]);
      row.update({{"gain" + suffix, gain.mean},
                  {"noise" + suffix, or_null(gain.noise)},
                  {"verdict" + suffix, gain.verdict()}});
    };
    add_arm("scratch");
    add_arm("pretrained");
    add_gain("scratch", "");
    if (request_.longer) {
      add_arm("scratch_longer");
      add_gain("scratch_longer", "_longer");
    }
    return row;
  }

  /// Restores the settings that a gentle adaptation turns off, as training from scratch needs them.
  static std::vector<std::string> settings_of_full_training(const FinetuneRequest& tuning) {
    Monitor silent;
    const Pretrained from(tuning.from);
    const Json asked = finetuning_config(tuning, &from, silent).recipe.settings();
    return {"task.heights=" + to_text(asked["task"]["heights"]),
            "input.low_noise=" + to_text(asked["input"]["low_noise"]),
            "input.min_density=" + to_text(asked["input"]["min_density"])};
  }

  void note_learning_rates(const TrainOptions& pretrained) {
    const double encoder = pretrained.pretrained_rate * pretrained.adaptation_rate;
    const std::string arms =
        pretrained.adapts_gently()
            ? "The model of --from is adapted gently, and the one from scratch is trained in full."
        : encoder == 1 && pretrained.adaptation_rate == 1
            ? "All arms have the same settings."
            : fmt::format(
                  "Each arm has its own learning rates: {:.3g} from scratch, and with --from "
                  "{:.3g} for the encoder and {:.3g} for the head.",
                  pretrained.rate, pretrained.rate * encoder,
                  pretrained.rate * pretrained.adaptation_rate);
    monitor_.note(arms);
    facts_["arms"] = arms;
  }

  Json train_and_score(const FinetuneRequest& tuning, const std::string& arm, int64_t seed) {
    monitor_.run = fmt::format("{}, seed {}, {}", tuning.labels, seed, arm);
    const RunFolder folder{tuning.out};
    if (has_earlier_format_ && run_on_leader([&] { return folder.holds_run(); }) == false) {
      throw UsageError(
          "{} has runs of an earlier release, whose defaults and hold-out new runs would not "
          "share: add --overwrite, or choose another --out",
          request_.out.string());
    }
    const Json trained = finetune(tuning, monitor_);
    const RunConfig config = folder.read_config();
    has_earlier_format_ |= config.format < kRunFormat;
    const Json scored = run_on_leader([&] {
      return evaluate({.run = tuning.out,
                       .data = tuning.data,
                       .classes = labelled_classes(config.recipe),
                       .reading = tuning.reading,
                       .compute = tuning.compute,
                       .split = request_.split},
                      monitor_);
    });
    const std::string metric = scored["metric"];
    monitor_.note(fmt::format("{}: {} {:.1f}", monitor_.run, metric, scored[metric].get<double>()));

    for (const Json& warning : scored["warnings"]) warnings_.insert(warning.get<std::string>());
    facts_.update(
        {{"metric", metric},
         {"seeds", request_.seeds},
         {"split", scored["split"]},
         {"pretraining_seconds", pretraining_seconds_ > 0 ? Json(pretraining_seconds_) : Json()},
         {"synthetic", scored["synthetic"]},
         {"scored_on_trained_data", facts_.value("scored_on_trained_data", false) ||
                                        scored["scored_on_trained_data"] == true}});
    runs_.push_back({{"labels", tuning.labels},
                     {"arm", arm},
                     {"seed", seed},
                     {"score", scored[metric]},
                     {"steps", trained["steps"]},
                     {"seconds", trained["seconds"]}});
    return runs_.back();
  }

  void write(const Json& result) const {
    write_atomically(request_.out / kResultName, to_text(result, 2) + '\n');
    const report::Page page{.title = fs::canonical(request_.out).filename().string(),
                            .facts = facts_,
                            .comparison = result};
    write_atomically(request_.out / "report.html", page.html());
  }

  const CompareRequest& request_;
  RunMonitor monitor_;
  std::vector<std::string> budgets_;
  double pretraining_seconds_ = 0;
  bool has_earlier_format_ = false;
  Json rows_, runs_;
  Json facts_ = Json::object();
  std::set<std::string> warnings_;
};

}  // namespace

Json compare(const CompareRequest& request, Monitor& monitor) {
  try {
    return Comparison(request, monitor).run();
  } catch (const Interrupted&) {
    throw Interrupted("stopped, with the work so far saved. Repeat the command to go on{}",
                      request.overwrite ? ", without --overwrite" : "");
  }
}

}  // namespace pointveil
