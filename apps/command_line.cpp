#include "command_line.h"

#include "flags.h"
#include "pointveil/core/collective.h"
#include "pointveil/core/error.h"
#include "pointveil/io/yaml.h"
#include "subcommands.h"
#include "table.h"
#include "usage_hints.h"

namespace pointveil::app {
namespace {

/// Forwards to another monitor, and records each unreadable file that the job skips.
class SkipRecorder final : public Monitor {
 public:
  explicit SkipRecorder(Monitor& outer) : outer_(outer) {}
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
  SkipRecorder recorder(monitor);
  Json result = on_all_ranks ? job(recorder) : run_on_leader([&] { return job(recorder); });
  const std::set<std::string> skipped = merged_over_ranks({{"files", recorder.failures}})["files"];
  if (skipped.empty()) return result;
  result["bad_files"] = skipped;
  result["warnings"].push_back(
      fmt::format("{} files could not be read, and were skipped.", skipped.size()));
  return result;
}

/// CLI11 would otherwise read "010", as `seq -w` writes it, as an octal number.
std::string without_leading_zeros(std::string number) {
  while (number.size() > 1 && number.front() == '0') number.erase(0, 1);
  return number;
}

/// CLI11's help, with a usual usage line and only a name and a value in the left column.
class HelpFormatter final : public CLI::Formatter {
 public:
  HelpFormatter() {
    column_width(26);
    right_column_width(54);
    long_option_alignment_ratio(0.25F);
    enable_footer_formatting(false);
    enable_default_flag_values(false);
    label("POSITIONALS", "Arguments");
    label("SUBCOMMAND", "COMMAND");
  }

  std::string make_description(const CLI::App* command) const override {
    return command->get_description() + '\n';
  }

  std::string make_usage(const CLI::App* command, std::string name) const override {
    return fmt::format("\nUsage: {}\n",
                       CLI::detail::trim_copy(Formatter::make_usage(command, name)));
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->nonpositional() && option->get_items_expected_max() > 0
               ? " " + option->get_type_name()
               : "";
  }

  std::string make_option_desc(const CLI::Option* option) const override {
    return option->get_description() +
           (option->nonpositional() && option->get_required() ? " Required." : "");
  }
};

/// The parser of all commands, without the options that are only about printing.
class Parser {
 public:
  Parser() {
    program.set_help_flag();
    program.require_subcommand(1);
    program.formatter(std::make_shared<HelpFormatter>());
    for (const Subcommand& subcommand : subcommands()) {
      CLI::App& command = *program.add_subcommand(subcommand.name)->group("Commands");
      jobs_[&command] =
          std::bind_front(run_job, subcommand.on_all_ranks, subcommand.declare(command));
      for (CLI::Option* option : command.get_options()) {
        if (option->get_type_name() == "INT")
          option->transform(without_leading_zeros)->type_name("N");
        if (option->get_type_name() == "FLOAT") option->type_name("X");
      }
    }
  }

  /// It throws `CLI::Success` for --help and --version, and `UsageError` for a wrong call.
  Job parse(std::vector<std::string> words) {
    try {
      std::ranges::reverse(words);  // CLI11 takes them from the back.
      program.parse(words);
    } catch (const CLI::Success&) {
      throw;
    } catch (const CLI::ParseError& error) {
      throw UsageError("{}", explain(error, program));
    }
    return jobs_.at(program.get_subcommands().front());
  }

  CLI::App program{
      "Pre-train on unlabelled point clouds, then fine-tune with few labels to classify, segment "
      "or detect.",
      "pointveil"};

 private:
  std::map<const CLI::App*, Job> jobs_;
};

void add_printing_options(CLI::App& program, bool& json) {
  for (CLI::App* command : program.get_subcommands({})) {
    heading(*command, "General");
    command->add_flag("--json", json, "Print the result as one JSON object, not as a table.");
    command->set_help_flag("-h,--help", "Print this help and exit.");
  }
  heading(program, "General");
  program.set_version_flag("--version", "pointveil " POINTVEIL_VERSION,
                           "Print the version and exit.");
  program.set_help_flag("-h,--help", "Print this help and exit.");
  program.footer("'pointveil COMMAND --help' lists a command's options, with examples.");
}

}  // namespace

Invocation parse_command_line(std::vector<std::string> words) {
  Parser parser;
  bool json = false;
  add_printing_options(parser.program, json);
  if (words.empty()) throw UsageError("give a command.\n\n{}", parser.program.help());

  Invocation invocation{.format = as_text};
  try {
    invocation.run = parser.parse(std::move(words));
  } catch (const CLI::Success& request) {
    std::ostringstream help;
    parser.program.exit(request, help);
    return {[](Monitor&) { return Json(); }, [text = help.str()](const Json&) { return text; }};
  }

  const CLI::App* command = parser.program.get_subcommands().front();
  if (command->get_name() == "recipes" && command->count("NAME") > 0) invocation.format = to_yaml;
  if (command->get_name() == "reproduce" && command->count("TABLE") > 0)
    invocation.format = as_paper_table;
  if (json) invocation.format = [](const Json& result) { return to_text(result) + '\n'; };
  return invocation;
}

Job parse_job(std::vector<std::string> words) { return Parser().parse(std::move(words)); }

Json describe_options() {
  const Parser parser;
  Json commands;
  for (const CLI::App* command : parser.program.get_subcommands({})) {
    for (const CLI::Option* option : listed_options(*command)) {
      commands[command->get_name()].push_back(
          {{"flag", option->get_name()},
           {"value", option->get_items_expected_max() > 0 ? option->get_type_name() : ""},
           {"help", option->get_description()}});
    }
  }
  return commands;
}

void throw_if_files_failed(const Json& result) {
  if (!result.contains("failures") || result["failures"].empty()) return;
  const std::vector<std::string> failures = result["failures"];
  throw Error("{} of the files failed:\n  {}", failures.size(), fmt::join(failures, "\n  "));
}

}  // namespace pointveil::app
