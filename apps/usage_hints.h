#pragma once

#include <CLI/CLI.hpp>

namespace pointveil::app {

/// Returns the options that the help of `command` lists, without its positional arguments.
std::vector<const CLI::Option*> listed_options(const CLI::App& command);

/// Explains why `program` could not parse its command line, and suggests what was probably meant.
std::string explain(const CLI::ParseError& error, const CLI::App& program);

}  // namespace pointveil::app
