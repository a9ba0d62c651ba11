#include "command_line.h"

#include "pointveil/core/collective.h"
#include "pointveil/core/error.h"
#include "pointveil/core/text.h"
#include "pointveil/io/yaml.h"
#include "subcommands.h"
#include "table.h"

namespace pointveil::app {
namespace {

/// Remembers the files that a job went on without.
class SkipList final : public Monitor {
 public:
  explicit SkipList(Monitor& outer) : outer_(outer) {}
  void note(const std::string& text) override { outer_.note(text); }
  void show(const Progress& progress) override { outer_.show(progress); }
  bool stop_requested() const override { return outer_.stop_requested(); }
  void skip(const std::string& failure) override {
    if (failures.insert(failure).second) outer_.skip(failure);
  }

  std::set<std::string> failures;

 private:
  Monitor& outer_;
};

Json run_job(bool on_all_ranks, const Job& job, Monitor& monitor) {
  SkipList skips(monitor);
  Json result = on_all_ranks ? job(skips) : by_leader([&] { return job(skips); });
  const std::set<std::string> skipped = merged_over_ranks({{"files", skips.failures}})["files"];
  if (skipped.empty()) return result;
  result["bad_files"] = skipped;
  result["warnings"].push_back(
      fmt::format("{} files could not be read, and were skipped.", skipped.size()));
  return result;
}

/// CLI11 would read "010", as `seq -w` writes it, as octal.
std::string in_base_ten(std::string number) {
  while (number.size() > 1 && number.front() == '0') number.erase(0, 1);
  return number;
}

/// Names the first word that nothing took, with the nearest that would have been understood.
[[noreturn]] void refuse_extra(const CLI::App& command, const std::string& word) {
  std::vector<std::string> known;
  for (const CLI::App* child : command.get_subcommands({})) known.push_back(child->get_name());
  if (!known.empty() && !word.starts_with('-')) {
    throw UsageError("unknown command '{}': {}", word, suggest(word, known));
  }
  if (!word.starts_with('-')) throw UsageError("'{}' is one argument too many", word);
  known.clear();
  for (const CLI::Option* option : command.get_options()) {
    if (option->nonpositional()) known.push_back(option->get_name());
  }
  throw UsageError("unknown option '{}': {}", word, suggest(word.substr(0, word.find('=')), known));
}

}  // namespace

void refuse_failures(const Json& result) {
  if (!result.contains("failures") || result["failures"].empty()) return;
  const std::vector<std::string> failures = result["failures"];
  throw Error("{} of the files failed:\n  {}", failures.size(), fmt::join(failures, "\n  "));
}

Invocation parse_command_line(std::vector<std::string> words) {
  CLI::App app("Pre-trains on unlabelled point clouds, so that few labels go far.", "pointveil");
  app.set_version_flag("--version", "pointveil " POINTVEIL_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->enable_footer_formatting(false);
  app.footer("'pointveil COMMAND --help' has each command's options, with examples.");

  bool json = false;
  std::map<const CLI::App*, Job> jobs;
  for (const auto& [name, declare, on_all_ranks] : subcommands()) {
    CLI::App& command = *app.add_subcommand(name);
    jobs[&command] = std::bind_front(run_job, on_all_ranks, declare(command));
    for (CLI::Option* option : command.get_options()) {
      if (option->get_type_name() == "INT" || option->get_type_name() == "N")
        option->transform(in_base_ten);
    }
    command.add_flag("--json", json, "Print the result as one JSON object");
  }

  if (words.empty()) throw UsageError("give a command.\n\n{}", app.help());
  try {
    std::ranges::reverse(words);  // as CLI11 takes them
    app.parse(words);
  } catch (const CLI::Success& request) {
    std::ostringstream help;
    app.exit(request, help);
    return {[](Monitor&) { return Json(); }, [text = help.str()](const Json&) { return text; }};
  } catch (const CLI::ParseError& mistake) {
    const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
    if (!command.remaining().empty()) refuse_extra(command, command.remaining().front());
    throw UsageError("{}. See 'pointveil {} --help'", mistake.what(), command.get_name());
  }

  const CLI::App* command = app.get_subcommands().front();
  Invocation invocation{jobs.at(command), as_text};
  if (command->get_name() == "recipes" && command->count("NAME") > 0) invocation.format = to_yaml;
  if (command->get_name() == "reproduce" && command->count("TABLE") > 0)
    invocation.format = as_paper_table;
  if (json) invocation.format = [](const Json& result) { return to_text(result) + '\n'; };
  return invocation;
}

}  // namespace pointveil::app
