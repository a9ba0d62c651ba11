#include "usage_hints.h"

#include "pointveil/config/recipe.h"
#include "pointveil/core/text.h"
#include "pointveil/workflows/commands.h"
#include "subcommands.h"

namespace pointveil::app {
namespace {

std::string pointer_to_help(const CLI::App& command) {
  return fmt::format("'pointveil {}--help'",
                     command.get_parent() == nullptr ? "" : command.get_name() + " ");
}

/// Returns each "section.key" of the built-in recipes that `command` can use.
std::vector<std::string> setting_keys(const CLI::App& command) {
  const std::vector<Subcommand> all = subcommands();
  const RecipeKind kind =
      std::ranges::find(all, command.get_name(), &Subcommand::name)->recipe_kind;
  std::vector<std::string> keys;
  const Json listing = recipes({});
  for (const Json& row : listing.at("recipes")) {
    const Recipe recipe(recipes({.name = row.at("name")}));
    if (kind == (recipe.task().needs_labels() ? RecipeKind::kPretraining : RecipeKind::kDownstream))
      continue;
    for (const char* section : kRecipeSections) {
      for (const auto& setting : recipe.settings().at(section).items())
        keys.push_back(fmt::format("{}.{}", section, setting.key()));
    }
  }
  return keys;
}

std::string hint_for_option(const std::string& unknown, const CLI::App& command) {
  std::vector<std::string> flags;
  for (const CLI::Option* option : listed_options(command)) {
    for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
  }

  // A single letter is an abbreviation, as -o is of --out, and too short to be a misspelling.
  if (const size_t dashes = unknown.find_first_not_of('-'); dashes == unknown.size() - 1) {
    const auto first = std::ranges::find(flags, unknown.back(), [](auto& flag) { return flag[2]; });
    return first == flags.end() ? "see " + pointer_to_help(command) : suggest(*first, flags);
  }

  std::vector<std::string> candidates = flags;
  if (std::ranges::count(flags, "--set") > 0)
    std::ranges::move(setting_keys(command), std::back_inserter(candidates));
  const std::optional<std::string> match = closest_match(unknown, candidates);
  if (!match) return "see " + pointer_to_help(command);
  if (match->starts_with("--")) return suggest(unknown, flags);
  return fmt::format("did you mean '--set {}=...'?", *match);
}

std::string explain_unused(const std::string& word, const CLI::App& command) {
  if (word.starts_with('-')) {
    const std::string flag = word.substr(0, word.find('='));
    return fmt::format("unknown option '{}': {}", flag, hint_for_option(flag, command));
  }
  std::vector<std::string> names;
  for (const CLI::App* child : command.get_subcommands({})) names.push_back(child->get_name());
  if (names.empty())
    return fmt::format("'{}' is one argument too many: see {}", word, pointer_to_help(command));
  return fmt::format("unknown command '{}': {}", word, suggest(word, names));
}

}  // namespace

std::vector<const CLI::Option*> listed_options(const CLI::App& command) {
  return command.get_options([](const CLI::Option* option) {
    return option->nonpositional() && !option->get_group().empty();
  });
}

std::string explain(const CLI::ParseError& error, const CLI::App& program) {
  const CLI::App& command =
      program.get_subcommands().empty() ? program : *program.get_subcommands().front();
  // An unused word comes first: a misspelt --out is why the required one is missing.
  for (const CLI::App* parser : {&program, &command}) {
    for (const std::string& word : parser->remaining()) {
      if (word != "--") return explain_unused(word, *parser);
    }
  }
  return fmt::format("{}. See {}", error.what(), pointer_to_help(command));
}

}  // namespace pointveil::app
