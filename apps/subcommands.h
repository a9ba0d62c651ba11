#pragma once

#include <CLI/CLI.hpp>

#include "pointveil/core/json.h"
#include "pointveil/core/monitor.h"

namespace pointveil::app {

using Job = std::function<Json(Monitor&)>;

struct Subcommand {
  std::string name;
  /// Adds its options, and returns the job that does what they will have said.
  Job (*declare)(CLI::App&);
  bool on_all_ranks = false;  ///< otherwise the leader runs it alone
};

/// In the order of --help.
std::vector<Subcommand> subcommands();

}  // namespace pointveil::app
