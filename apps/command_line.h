#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pointveil/core/json.h"
#include "pointveil/core/monitor.h"

namespace pointveil::app {

/// A command with its arguments, ready to run. It returns what `--json` prints.
using Job = std::function<Json(Monitor&)>;

/// A parsed command line: the job, and how to print its result.
struct Invocation {
  Job run;
  std::function<std::string(const Json&)> format;
};

/// Parses the `words` that follow the program's name. It throws `UsageError` for a wrong call.
Invocation parse_command_line(std::vector<std::string> words);

/// Like `parse_command_line`, for a caller that prints nothing. It does not accept --help,
/// --version or --json.
Job parse_job(std::vector<std::string> words);

/// Returns, for each command's name, the options of `parse_job` that its help shows. Each has a
/// "flag", a "help" text, and a "value" such as "N" or "x|y|z", which is empty for a switch.
Json describe_options();

/// Throws an `Error` that lists the result's "failures", if it has any.
void throw_if_files_failed(const Json& result);

}  // namespace pointveil::app
