#pragma once

#include <CLI/CLI.hpp>

#include "command_line.h"

namespace pointveil::app {

struct Subcommand {
  std::string name;
  /// Declares the command's options, and returns the job that runs with their parsed values.
  Job (*declare)(CLI::App&);
  bool on_all_ranks = false;  ///< If false, rank 0 runs the job alone.
};

/// Returns all commands, in the order in which --help lists them.
std::vector<Subcommand> subcommands();

}  // namespace pointveil::app
