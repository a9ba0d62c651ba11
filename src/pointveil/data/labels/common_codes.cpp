#include "pointveil/data/labels/common_codes.h"

#include <set>

#include "pointveil/data/labels/label_map.h"

namespace pointveil::data {
namespace {

/// Producers write "low_vegetation" and "Low vegetation".
std::string loose_key(const std::string& name) {
  std::string key = class_key(name);
  std::ranges::replace(key, '_', ' ');
  return key;
}

class CodeAssigner {
 public:
  CodeAssigner(const ClassNames& root, std::span<const ClassNames> tables, const ClassNames& model)
      : root_(root), tables_(tables), model_(model) {
    std::map<std::string, int64_t> of_model;
    for (const auto& [code, name] : model) of_model.emplace(loose_key(name), code);
    assign([&](int64_t code, const std::string& name) -> std::optional<int64_t> {
      if (model.contains(code) && loose_key(model.at(code)) == loose_key(name)) return code;
      return std::nullopt;
    });
    assign([&](int64_t /*code*/, const std::string& name) -> std::optional<int64_t> {
      const auto found = of_model.find(loose_key(name));
      return found == of_model.end() ? std::nullopt : std::optional(found->second);
    });
    for (const bool of_model_alone : {true, false}) {
      assign([&](int64_t code, const std::string& /*name*/) -> std::optional<int64_t> {
        if (can_keep(code) && (!of_model_alone || model.contains(code))) return code;
        return std::nullopt;
      });
    }
    assign(
        [&](int64_t /*code*/, const std::string& /*name*/) { return std::optional(free_code()); });
    for (const auto& [code, name] : root) {
      if (meaning_of_name(name) != Meaning::kClass) names_.emplace(code, name);
    }
  }

  const ClassNames& names() const { return names_; }

  CodeMap map_of(const ClassNames& table) const {
    CodeMap map;
    for (const auto& [code, name] : table) {
      const Meaning meaning = meaning_of_name(name);
      // The code book knows the root's codes that are no classes, so `--classes` can overrule it.
      const bool is_roots = root_.contains(code) && names_.contains(code) &&
                            root_.at(code) == name && names_.at(code) == name;
      const int64_t target = meaning == Meaning::kClass   ? codes_.at(loose_key(name))
                             : is_roots                   ? code
                             : meaning == Meaning::kNoise ? kNoiseCode
                                                          : io::kNoCode;
      if (target != code) map.targets[code] = target;
    }
    return map;
  }

 private:
  /// Offers each class that has no code yet to `choose`, once for each of its own codes.
  template <typename Choose>
  void assign(const Choose& choose) {
    const auto offer = [&](const ClassNames& table) {
      for (const auto& [code, name] : table) {
        if (meaning_of_name(name) != Meaning::kClass || codes_.contains(loose_key(name))) continue;
        if (const std::optional<int64_t> common = choose(code, name)) {
          codes_[loose_key(name)] = *common;
          names_.emplace(*common, name);
        }
      }
    };
    offer(root_);
    std::ranges::for_each(tables_, offer);
  }

  /// In a folder that does not name it, a code such as 1 or 7 keeps the meaning that LAS gives it.
  bool can_keep(int64_t code) const {
    const auto is_named = [&](const ClassNames& table) { return table.contains(code); };
    return !names_.contains(code) &&
           (!is_no_class_in_las(code) || std::ranges::all_of(tables_, is_named));
  }

  /// LAS gives no meaning to the codes from 23 to 31, and all its point formats can hold them.
  int64_t free_code() const {
    constexpr int64_t kFirstUnusedInLas = 23;
    const auto is_taken = [&](int64_t code) {
      return names_.contains(code) || root_.contains(code) || model_.contains(code) ||
             std::ranges::any_of(tables_, [&](const auto& table) { return table.contains(code); });
    };
    int64_t code = kFirstUnusedInLas;
    while (is_taken(code)) ++code;
    return code;
  }

  const ClassNames& root_;
  std::span<const ClassNames> tables_;
  const ClassNames& model_;
  std::map<std::string, int64_t> codes_;
  ClassNames names_;
};

}  // namespace

CodeMap CommonCodes::merges_of(const ClassNames& table) const {
  CodeMap merges = from_table.at(table);
  std::erase_if(merges.targets, [&](const auto& rule) {
    return !table.contains(rule.second) ||
           loose_key(table.at(rule.second)) != loose_key(table.at(rule.first));
  });
  return merges;
}

CommonCodes CommonCodes::of(const ClassNames& root, std::span<const ClassNames> tables,
                            const ClassNames& model_classes) {
  const CodeAssigner assigner(root, tables, model_classes);
  CommonCodes common{assigner.names()};
  common.from_table[root] = assigner.map_of(root);
  for (const ClassNames& table : tables) common.from_table[table] = assigner.map_of(table);
  return common;
}

}  // namespace pointveil::data
