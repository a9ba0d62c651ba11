#include <deque>

#include "pointveil/core/text.h"
#include "pointveil/data/read_failures.h"
#include "pointveil/data/scenes/scan_set.h"
#include "pointveil/workflows/reproduce/experiment.h"
#include "pointveil/workflows/run_monitor.h"

namespace pointveil {
namespace {

Json list_of_tables() {
  Json rows = Json::array();
  for (const std::string& name : PaperTable::names()) {
    const PaperTable table = PaperTable::read(name, /*small=*/false);
    std::set<std::string> data;
    for (const PaperTable::Cell& cell : table.cells) {
      for (const auto& stage : {cell.pretraining, cell.downstream}) {
        if (stage) data.insert(stage->data);
      }
    }
    rows.push_back({{"table", name}, {"title", table.title}, {"data", data}});
  }
  return {{"rows", rows}};
}

/// Whether any training scan has colour. It stops reading at the first that does.
bool has_colour(const std::string& path, data::ReadOptions reading, const Monitor& monitor) {
  reading.ignore_labels = true;
  const data::ScanSet scans(path, reading);
  Monitor quiet;
  return std::ranges::any_of(scans.sources(scans.training_split(quiet)), [&](const auto& source) {
    float colour_max = 0;
    data::catch_file_error(source.path, [&] {  // training names it, or skips it
      colour_max = data::Scan::read(source, reading, {}, data::Scan::Keep::kSummary, monitor)
                       .summary.colour_max;
    });
    return colour_max > 0;
  });
}

/// The paths of the datasets, from `--data`.
class DataPaths {
 public:
  explicit DataPaths(const ReproduceRequest& request) : small_(request.small) {
    const std::vector<std::string> names = TableDataset::names();
    for (const std::string& given : request.data) {
      const size_t equals = given.find('=');
      const bool is_named = equals != std::string::npos && !std::filesystem::exists(given);
      const std::string name = is_named ? given.substr(0, equals) : "";
      const std::string path = is_named ? given.substr(equals + 1) : given;
      if (is_named && !contains(names, name))
        throw UsageError("--data: unknown dataset '{}': {}", name, suggest(name, names));
      if (!path.starts_with("demo:") && !std::filesystem::exists(path))
        throw UsageError("--data: there is no file or folder {}", path);
      if (!paths_.emplace(name, path).second)
        throw UsageError("--data: say which dataset each is, as in {}={}", names[0], path);
    }
  }

  /// Returns an empty string for a dataset that was not given.
  std::string of(const std::string& name) const {
    if (paths_.contains(name)) return paths_.at(name);
    if (!paths_.contains("")) return small_ && paths_.empty() ? TableDataset::named(name).demo : "";
    const Path within = Path(paths_.at("")) / name;
    return is_directory(within) ? within.string() : small_ ? paths_.at("") : "";
  }

 private:
  bool small_;
  std::map<std::string, std::string> paths_;  ///< by name; "" for the one that has none
};

class Reproduction {
 public:
  Reproduction(const ReproduceRequest& request, Monitor& monitor)
      : request_(request),
        table_(PaperTable::read(request.table, request.small)),
        datasets_(request),
        monitor_(monitor) {
    check_table_settings(table_, request);
    for (const PaperTable::Cell& cell : table_.cells) {
      const Experiment* before = add(cell.pretraining, nullptr);
      chains_.push_back({before, add(cell.downstream, before)});
    }
    note_overrides();
  }

  Json run() {
    if (!request_.dry_run && std::ranges::none_of(table_.cells, [&](const auto& cell) {
          return !cell.quoted && has_data(cell);
        })) {
      throw UsageError("{} needs {}: give --data NAME=PATH for each, or try {}--dry-run",
                       request_.table, fmt::join(missing_, " and "),
                       request_.small ? "" : "--small or ");
    }
    Json rows = Json::array();
    for (size_t i = 0; i < table_.cells.size(); ++i)
      rows.push_back(row_of(table_.cells[i], chains_[i]));
    if (!missing_.empty()) {
      warnings_.insert(fmt::format("What needs {} is left out: give --data NAME=PATH.",
                                   fmt::join(missing_, " or ")));
    }
    Json result{{"table", request_.table},     {"title", table_.title},
                {"small", request_.small},     {"rows", rows},
                {"protocol", table_.protocol}, {"deviations", table_.deviations}};
    result.update(request_.dry_run ? plan() : facts_);
    result["warnings"] = warnings_;
    return result;
  }

 private:
  /// The two stages of a cell. Either may be null.
  struct Chain {
    const Experiment* pretraining;
    const Experiment* downstream;
  };

  const Experiment* add(const std::optional<TableStage>& stage, const Experiment* before) {
    if (!stage) return nullptr;
    const std::string path = datasets_.of(stage->data);
    if (path.empty()) missing_.insert(stage->data);
    if (!path.empty() && checked_.insert(stage->data).second) check_layout(stage->data, path);
    return &experiments_.emplace_back(*stage, path, before, request_);
  }

  bool has_data(const PaperTable::Cell& cell) const {
    return std::ranges::none_of(
        std::array{cell.pretraining, cell.downstream},
        [&](const auto& stage) { return stage && missing_.contains(stage->data); });
  }

  bool suits_data(const PaperTable::Cell& cell) {
    if (!cell.pretraining || !cell.pretraining->needs_colour) return true;
    const std::string path = datasets_.of(cell.pretraining->data);
    if (!coloured_.contains(path)) coloured_[path] = has_colour(path, request_.reading, monitor_);
    if (coloured_[path]) return true;
    warnings_.insert(fmt::format("The row '{}' is left out, as {} has no colour.", cell.row, path));
    return false;
  }

  /// This also finds a wrong folder at once, rather than after days of pre-training.
  void check_layout(const std::string& name, const std::string& path) {
    const data::DatasetIndex index = data::DatasetIndex::of(path, request_.reading);
    if (index.layout.starts_with(TableDataset::named(name).layout)) return;
    deviate(
        fmt::format("{}{} stands in for {}.", path, index.synthetic() ? " (synthetic)" : "", name));
  }

  void note_overrides() {
    const RecipeChoice& recipe = request_.recipe;
    std::vector<std::string> changes = recipe.overrides;
    for (const std::string& change : request_.pretrain_changes)
      changes.push_back(change + " in pre-training");
    if (request_.pretrain_steps)
      changes.push_back(fmt::format("{} steps of pre-training", *request_.pretrain_steps));
    if (recipe.steps) changes.push_back(fmt::format("{} steps of fine-tuning", *recipe.steps));
    if (recipe.epochs) changes.push_back(fmt::format("{} epochs of fine-tuning", *recipe.epochs));
    if (recipe.batch) changes.push_back(fmt::format("batches of {} in fine-tuning", *recipe.batch));
    if (request_.labels != "all") changes.push_back("the labels " + request_.labels);
    if (!request_.classes.empty())
      changes.push_back(fmt::format("the classes {}", fmt::join(request_.classes, ",")));
    if (!changes.empty()) deviate(fmt::format("Changed: {}.", fmt::join(changes, "; ")));
    if (request_.small) {
      deviate(
          "These are the laptop recipes, and sizes in the rows' names are scaled down to them. "
          "Our figures compare with each other, not with the published ones.");
    }
  }

  void deviate(const std::string& text) {
    if (!contains(table_.deviations, text))
      table_.deviations.insert(table_.deviations.begin(), text);
  }

  Json row_of(const PaperTable::Cell& cell, const Chain& chain) {
    Json result = Json::object();
    if (!cell.quoted && !request_.dry_run && has_data(cell) && suits_data(cell)) {
      monitor_.run = fmt::format("{}, {}", cell.row, cell.column);
      if (chain.pretraining != nullptr)
        result = result_of(*chain.pretraining, *cell.pretraining, {});
      if (chain.downstream != nullptr)
        result = result_of(*chain.downstream, *cell.downstream, result.value("run", ""));
      check_figure(cell, result);
    }
    return {{"row", cell.row},
            {"column", cell.column},
            {"quoted", cell.quoted},
            {"published", cell.published},
            {"published_std", cell.published_std},
            {"ours", cell.figure.in(result)},
            {"ours_std", result.value("std", Json())},
            {"run", result.value("run", Json())}};
  }

  void check_figure(const PaperTable::Cell& cell, const Json& result) const try {
    cell.figure.check_key(result);
  } catch (const Error& cause) {
    throw UsageError("{}: row {:?}, column {:?}: {}. The runs so far are kept", request_.table,
                     cell.row, cell.column, cause.what());
  }

  const Json& result_of(const Experiment& experiment, const TableStage& stage, const Path& from) {
    Json& result = results_[experiment.identity()];
    if (!result.is_null()) return result;
    result = experiment.run(from, monitor_);
    for (const Json& warning : result.value("warnings", Json()))
      warnings_.insert(warning.get<std::string>());
    for (const char* mark : {"synthetic", "scored_on_trained_data"})
      facts_[mark] = facts_.value(mark, false) || result.value(mark, false);

    const int64_t shapes =
        stage.samples > 0 ? stage.samples : TableDataset::named(stage.data).shapes;
    if (!request_.small && shapes > 0 && result.value("samples", shapes) != shapes) {
      deviate(fmt::format("{} has {} training shapes here, and {} in the paper.", stage.data,
                          result.value("samples", shapes), shapes));
    }
    return result;
  }

  Json plan() const {
    Json runs = Json::array();
    std::set<std::string> listed;
    double core_hours = 0;
    for (const Experiment& experiment : experiments_) {
      const Json planned = experiment.plan();
      // Two experiments that are scored differently may share one training run.
      const bool is_run = planned["command"] == "finetune";
      if (!listed.insert(is_run ? to_text(planned) : experiment.identity()).second) continue;
      if (planned["state"] != "done") core_hours += planned["core_hours"].get<double>();
      runs.push_back(planned);
    }
    return {{"plan", runs}, {"core_hours", core_hours}};
  }

  const ReproduceRequest& request_;
  PaperTable table_;
  DataPaths datasets_;
  RunMonitor monitor_;
  std::deque<Experiment> experiments_;
  std::vector<Chain> chains_;                ///< one for each cell
  std::set<std::string> checked_, missing_;  ///< names of datasets
  std::map<std::string, bool> coloured_;     ///< by path, as finding out may read every scan
  std::set<std::string> warnings_;
  std::map<std::string, Json> results_;
  Json facts_ = Json::object();
};

}  // namespace

Json reproduce(const ReproduceRequest& request, Monitor& monitor) {
  if (request.table.empty()) return list_of_tables();
  if (request.out.empty()) throw UsageError("--out needs the name of a folder");
  try {
    return Reproduction(request, monitor).run();
  } catch (const Interrupted&) {
    throw Interrupted("stopped, with the work so far saved. Repeat the command to go on");
  }
}

}  // namespace pointveil
