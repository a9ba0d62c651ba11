#include "pointveil/data/labels/common_codes.h"

#include "pointveil/core/asprs.h"
#include "pointveil/data/labels/partial_labels.h"

namespace pointveil::data {
namespace {

/// Makes "low_vegetation" and "Low vegetation" compare equal.
std::string loose_key(const std::string& name) {
  std::string key = class_key(name);
  std::ranges::replace(key, '_', ' ');
  return key;
}

class CodeAssigner {
 public:
  CodeAssigner(const ClassNames& root, std::span<const ClassNames> tables, const ClassNames& model,
               bool with_partial_labels)
      : root_(root), tables_(tables), model_(model), with_partial_labels_(with_partial_labels) {
    std::map<std::string, int64_t> model_codes;
    for (const auto& [code, name] : model) model_codes.emplace(loose_key(name), code);
    const auto code_if = [](bool holds, int64_t code) {
      return holds ? std::optional(code) : std::nullopt;
    };
    // In order of preference: the model has this code and name; it has the name; the class's own
    // code is free and the model has it; that code is free; any unused code.
    assign([&](int64_t code, const std::string& key) {
      return code_if(model.contains(code) && loose_key(model.at(code)) == key, code);
    });
    assign([&](int64_t, const std::string& key) {
      return model_codes.contains(key) ? std::optional(model_codes[key]) : std::nullopt;
    });
    assign([&](int64_t code, const std::string& key) {
      return code_if(can_keep(code) && model.contains(code) && !is_partial_label(key), code);
    });
    assign([&](int64_t code, auto&) {
      return code_if(can_keep(code) && !model.contains(code), code);
    });
    assign([&](int64_t, auto&) { return std::optional(free_code()); });
    for (const auto& [code, name] : root) {
      if (!needs_common_code(name)) names_.emplace(code, name);
    }
  }

  const ClassNames& names() const { return names_; }

  CodeMap map_of(const ClassNames& table) const {
    CodeMap map;
    for (const auto& [code, name] : table) {
      const Meaning meaning = meaning_of_name(name);
      // The root's unlabelled and noise codes stay, so that `--classes` can make them classes.
      const bool is_root_code = root_.contains(code) && names_.contains(code) &&
                                root_.at(code) == name && names_.at(code) == name;
      const int64_t target = needs_common_code(name)      ? codes_.at(loose_key(name))
                             : is_root_code               ? code
                             : meaning == Meaning::kNoise ? kNoiseCode
                                                          : io::kNoCode;
      if (target != code) map.targets[code] = target;
    }
    return map;
  }

 private:
  /// A partial label needs a common code as a class does, or it could not be told from no label.
  bool needs_common_code(const std::string& name) const {
    return meaning_of_name(name) == Meaning::kClass ||
           (with_partial_labels_ && is_partial_label(name));
  }

  /// Calls `choose(code, loose key)` for each code of a class that has no common code yet.
  template <typename Choose>
  void assign(const Choose& choose) {
    const auto offer = [&](const ClassNames& table) {
      for (const auto& [code, name] : table) {
        const std::string key = loose_key(name);
        if (!needs_common_code(name) || codes_.contains(key)) continue;
        if (const std::optional<int64_t> common = choose(code, key)) {
          codes_[key] = *common;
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

  int64_t free_code() const {
    const auto is_taken = [&](int64_t code) {
      return names_.contains(code) || root_.contains(code) || model_.contains(code) ||
             std::ranges::any_of(tables_, [&](const auto& table) { return table.contains(code); });
    };
    int64_t code = asprs::kFirstUnused;
    while (is_taken(code)) ++code;
    return code;
  }

  const ClassNames& root_;
  std::span<const ClassNames> tables_;
  const ClassNames& model_;
  bool with_partial_labels_;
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
                            const ClassNames& model_classes, bool with_partial_labels) {
  const CodeAssigner assigner(root, tables, model_classes, with_partial_labels);
  CommonCodes common{assigner.names()};
  common.from_table[root] = assigner.map_of(root);
  for (const ClassNames& table : tables) common.from_table[table] = assigner.map_of(table);
  return common;
}

}  // namespace pointveil::data
