#include "pointveil/config/registry.h"

#include "pointveil/config/builtins.h"
#include "pointveil/core/text.h"

namespace pointveil {
namespace {

std::deque<EncoderSpec>& all_encoders() {
  static std::deque<EncoderSpec> specs = builtin_encoders();
  return specs;
}

std::deque<TaskSpec>& all_tasks() {
  static std::deque<TaskSpec> specs = builtin_tasks();
  return specs;
}

template <typename Spec>
void add_spec(std::deque<Spec>& specs, Spec spec) {
  if (spec.name.empty() || !spec.parse)
    throw UsageError("a component needs a name and a parse function");
  if (std::ranges::count(specs, spec.name, &Spec::name) > 0)
    throw UsageError("the name '{}' is already registered", spec.name);
  specs.push_back(std::move(spec));
}

}  // namespace

void register_encoder(EncoderSpec spec) { add_spec(all_encoders(), std::move(spec)); }

void register_task(TaskSpec spec) {
  if (spec.needs_labels() && !(spec.metric && spec.writer && !spec.recipes.small.empty()))
    throw UsageError(
        "the task '{}' has a predictor, so it needs a metric, a writer and a small recipe",
        spec.name);
  add_spec(all_tasks(), std::move(spec));
}

const std::deque<EncoderSpec>& encoder_specs() { return all_encoders(); }
const std::deque<TaskSpec>& task_specs() { return all_tasks(); }

std::vector<const TaskSpec*> tasks_named(const std::string& task_name) {
  std::vector<const TaskSpec*> found;
  std::vector<std::string> known;
  for (const TaskSpec& spec : task_specs()) {
    if (!spec.needs_labels()) continue;
    if (spec.task_name() == task_name) found.push_back(&spec);
    if (std::ranges::count(known, spec.task_name()) == 0) known.push_back(spec.task_name());
  }
  if (found.empty())
    throw UsageError("unknown --task '{}': {}", task_name, suggest(task_name, known));
  return found;
}

const TaskSpec& basic_task(DataKind kind) {
  return *std::ranges::find_if(
      task_specs(), [&](const TaskSpec& spec) { return spec.needs_labels() && spec.data == kind; });
}

void TaskSpec::check_flags(const std::map<std::string, bool>& given) const {
  for (const auto& [flag, is_given] : given) {
    if (!is_given || flags.contains(flag)) continue;
    std::set<std::string> users;
    for (const TaskSpec& spec : task_specs()) {
      if (spec.flags.contains(flag))
        users.insert(spec.task_name() == task_name() ? "the head " + spec.name
                                                     : "the task " + spec.task_name());
    }
    throw UsageError("{} is for {}, not for {}", flag, fmt::join(users, " and "), name);
  }
}

}  // namespace pointveil
