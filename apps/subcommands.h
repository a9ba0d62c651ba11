#pragma once

#include <CLI/CLI.hpp>

#include "command_line.h"

namespace pointveil::app {

/// The recipes that a command can train with, by whether their task learns from labels.
enum class RecipeKind : uint8_t { kAny, kPretraining, kDownstream };

struct Subcommand {
  std::string name;
  /// Declares the command's options, and returns the job that runs with their parsed values.
  Job (*declare)(CLI::App&);
  bool on_all_ranks = false;  ///< If false, rank 0 runs the job alone.
  RecipeKind recipe_kind = RecipeKind::kAny;
};

/// Returns all commands, in the order in which --help lists them.
std::vector<Subcommand> subcommands();

}  // namespace pointveil::app
