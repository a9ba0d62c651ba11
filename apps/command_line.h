#pragma once

#include <functional>
#include <optional>
#include <string>

#include "pointveil/core/json.h"
#include "pointveil/core/monitor.h"

namespace pointveil::app {

/// What the user asked for.
struct Invocation {
  std::function<Json(Monitor&)> run;
  std::function<std::string(const Json&)> format;
};

/// Nothing if it asked for help or the version, which has then been printed. A wrong call is a
/// `UsageError`.
std::optional<Invocation> parse_command_line(int argc, char** argv);

}  // namespace pointveil::app
