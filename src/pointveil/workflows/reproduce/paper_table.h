#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pointveil/core/json.h"
#include "pointveil/core/settings.h"

namespace pointveil {

std::vector<std::string> keys_of(const Json& object);

/// A data set that the papers use.
struct TableDataset {
  std::string layout;  ///< the beginning of the name that its listing has
  int64_t shapes = 0;  ///< in its training split; 0 if it has scenes, or is not counted
  int64_t scenes = 0;
  std::string demo;  ///< the synthetic set that may stand in for it

  void declare(Settings& settings);
  static TableDataset named(const std::string& name);
  static std::vector<std::string> names();
};

/// A command that leads to a figure of a table.
struct TableStage {
  std::string command;  ///< "pretrain", "finetune", "probe" or "fewshot"
  std::string data;     ///< the name of a `TableDataset`
  std::string variant;
  int64_t samples = 0;  ///< of that variant, if they are not the dataset's
  std::string task, recipe;
  std::vector<std::string> changes;  ///< to the recipe, each "section.key=value"
  std::string labels = "all";
  int64_t votes = 0, ways = 0, shots = 0;
  bool needs_colour = false;  ///< on scans without any, it is not what its row says
  double seconds = 0;         ///< a rough cost of one sample on one core

  void declare(Settings& settings);
};

/// Where a figure is in the result of the last stage.
struct Figure {
  std::string key;
  std::string of_class;  ///< the row of "per_class" that has the key; none, if empty
  double factor = 1;

  void declare(Settings& settings);
  /// Null if the result lacks it.
  Json in(const Json& result) const;
  /// Refuses a key that such a result never has. A class may be missing from the data.
  void check_key(const Json& result) const;
};

/// A table of a paper, as a file of tables/ describes it.
struct PaperTable {
  struct Cell {
    std::string row, column;
    Json published, published_std;  ///< numbers, or null
    bool quoted = false;            ///< it is another method's, and has no stages
    std::optional<TableStage> pretraining, downstream;
    Figure figure;
  };

  std::string title, protocol;
  std::vector<std::string> deviations;  ///< the known ways in which ours differ from the published
  std::vector<Cell> cells;              ///< row by row

  /// A built-in table or a YAML file. With `small`, its stages are those for a laptop.
  static PaperTable read(const std::string& name, bool small);
  static std::vector<std::string> names();
};

}  // namespace pointveil
