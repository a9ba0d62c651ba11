#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pointveil/core/json.h"
#include "pointveil/core/monitor.h"

namespace pointveil::app {

/// What the user asked for.
struct Invocation {
  std::function<Json(Monitor&)> run;
  std::function<std::string(const Json&)> format;
};

/// `words` come after the program's name. A wrong call is a `UsageError`.
Invocation parse_command_line(std::vector<std::string> words);

/// Throws if the result lists files that failed.
void refuse_failures(const Json& result);

}  // namespace pointveil::app
