#include "pointveil/run/builtin_models.h"

#include "pointveil/core/error.h"
#include "pointveil/core/libexec.h"
#include "pointveil/core/text.h"

namespace pointveil {
namespace {

constexpr std::string_view kBuiltinPrefix = "builtin:";

}  // namespace

bool names_builtin_model(const Path& run) { return run.native().starts_with(kBuiltinPrefix); }

Path builtin_model_file(const Path& run) {
  std::vector<std::string> names;
  for (const BuiltinModel& model : kBuiltinModels) {
    if (names.emplace_back(model.name) == run.native())
      return find_in_libexec(names.back().substr(kBuiltinPrefix.size()) + ".safetensors");
  }
  throw UsageError("there is no model {}: {}", excerpt(run.string()), suggest(run.string(), names));
}

}  // namespace pointveil
