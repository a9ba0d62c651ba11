#include "pointveil/data/labels/code_map.h"

#include "pointveil/core/error.h"
#include "pointveil/core/text.h"
#include "pointveil/io/text/cells.h"

namespace pointveil::data {
namespace {

[[noreturn]] void refuse_rule(const std::string& rule) {
  throw UsageError("--map {}: write codes, then = and the code that they become, as in 3,4=5",
                   excerpt(rule));
}

int64_t code_in_rule(std::string_view word, const std::string& rule) {
  const std::optional<int32_t> code = number_in<int32_t>(word);
  if (!code || *code < 0) refuse_rule(rule);
  return *code;
}

}  // namespace

CodeMap CodeMap::parse(const std::vector<std::string>& rules) {
  CodeMap map;
  io::Splitter splitter(',');
  for (const std::string& rule : rules) {
    std::string compact = rule;
    std::erase(compact, ' ');
    std::vector<int64_t> sources;
    for (const std::string_view word : splitter.split(compact)) {
      const size_t equals = word.find('=');
      sources.push_back(code_in_rule(word.substr(0, equals), rule));
      if (equals == std::string_view::npos) continue;
      const int64_t target = code_in_rule(word.substr(equals + 1), rule);
      for (const int64_t source : std::exchange(sources, {})) {
        if (const int64_t first = map.targets.emplace(source, target).first->second;
            first != target)
          throw UsageError("--map turns {} into both {} and {}", source, first, target);
      }
    }
    if (!sources.empty() || compact.empty()) refuse_rule(rule);
  }
  return map;
}

CodeMap CodeMap::then(const CodeMap& next) const {
  CodeMap composed = next;
  for (const auto& [source, target] : targets) composed.targets[source] = next(target);
  return composed;
}

CodeMap CodeMap::without(const CodeMap& other) const {
  CodeMap rest;
  std::ranges::set_difference(targets, other.targets,
                              std::inserter(rest.targets, rest.targets.end()));
  return rest;
}

CodeMap CodeMap::for_removed_codes() const {
  CodeMap removed = *this;
  for (const auto& [source, target] : targets) {
    removed.targets.erase(target);
    if (target < 0) removed.targets.erase(source);
  }
  return removed;
}

std::vector<std::string> CodeMap::rules() const {
  return transformed(
      targets, [](const auto& rule) { return fmt::format("{}={}", rule.first, rule.second); });
}

}  // namespace pointveil::data
