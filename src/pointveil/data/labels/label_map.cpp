#include "pointveil/data/labels/label_map.h"

#include <regex>
#include <set>

#include "pointveil/core/asprs.h"
#include "pointveil/core/error.h"
#include "pointveil/core/text.h"
#include "pointveil/data/labels/partial_labels.h"

namespace pointveil::data {

Meaning meaning_of_name(const std::string& name) {
  static const std::set<std::string> unlabelled{
      "created",     "default",      "ignore",    "ignored",    "createdneverclassified",
      "none",        "unassigned",   "undefined", "unknown",    "processedbutunclassified",
      "unannotated", "unclassified", "unlabeled", "unlabelled", "neverclassified",
      "void",        "notclassified"};
  static const std::set<std::string> noise{
      "noise",         "lownoise",         "highnoise", "lowpoint", "lowpoints",
      "lowpointnoise", "lowpointlownoise", "outlier",   "outliers"};
  std::string letters = lower_case(name);
  std::erase_if(letters,
                [](unsigned char letter) { return letter < 128 && std::isalnum(letter) == 0; });
  if (noise.contains(letters)) return Meaning::kNoise;
  return unlabelled.contains(letters) || is_partial_label(name) ? Meaning::kUnlabelled
                                                                : Meaning::kClass;
}

bool is_no_class_in_las(int64_t code) {
  return LabelMap().meaning_of(code, {.asprs_codes = true, .has_key_points = true}) !=
         Meaning::kClass;
}

Meaning LabelMap::meaning_of(int64_t code, const io::ScanFile::Facts& file) const {
  if (code < 0) return code == kNoiseCode ? Meaning::kNoise : Meaning::kUnlabelled;
  if (class_index_of(code) >= 0) return Meaning::kClass;
  if (const auto named = names.find(code); named != names.end())
    return meaning_of_name(named->second);
  if (!file.asprs_codes) return Meaning::kClass;
  if (code <= 1 || code == 12 || (code == 8 && file.has_key_points)) return Meaning::kUnlabelled;
  return code == 7 || code == 18 ? Meaning::kNoise : Meaning::kClass;
}

int64_t LabelMap::class_index_of(int64_t code) const {
  const auto found = std::ranges::find(classes, code);
  return found == classes.end() ? -1 : found - classes.begin();
}

LabelMap LabelMap::with_asprs_names() const {
  LabelMap named = *this;
  for (int64_t code = 0; code < 32; ++code) {
    const std::string name = asprs_name(code);
    const auto is_taken = [&](const auto& entry) { return class_key(entry.second) == name; };
    if (name != std::to_string(code) && std::ranges::none_of(names, is_taken))
      named.names.emplace(code, name);
  }
  return named;
}

std::vector<int64_t> LabelMap::parse_codes(const std::vector<std::string>& words,
                                           std::string_view flag, const CodeMap& merged) const {
  std::map<std::string, int64_t> by_name;
  std::vector<std::string> known;
  for (const auto& [code, name] : names) {
    const auto first = by_name.emplace(known.emplace_back(class_key(name)), code).first;
    if (class_index_of(code) >= 0) first->second = code;
  }

  const CodeMap removed = merged.for_removed_codes();
  std::set<int64_t> codes;
  for (const std::string_view word : words) {
    if (const int32_t code = number_in<int32_t>(word).value_or(-1); code >= 0) {
      codes.insert(removed(code));
    } else if (const auto found = by_name.find(class_key(word)); found != by_name.end()) {
      codes.insert(removed(found->second));
    } else {
      throw UsageError("{}: '{}' is not a class code or name: {}", flag, word,
                       known.empty() ? "give codes, such as 2,5,6" : suggest(word, known));
    }
  }
  return {codes.begin(), codes.end()};
}

bool has_standard_ground(const ClassNames& names) {
  return class_key(name_of(names, asprs::kGround)) == asprs_name(asprs::kGround);
}

bool suits_standard_code(const std::string& name, int64_t code) {
  // "tree" must begin a word, as "street" contains it.
  static const std::regex plants("veg|(^|[^a-z])tree|canopy|forest|shrub|scrub|bush|hedge|grass",
                                 std::regex::icase);
  static const std::regex buildings("building|roof|house", std::regex::icase);
  if (code == asprs::kBuilding) return std::regex_search(name, buildings);
  return code >= asprs::kLowVegetation && code <= asprs::kHighVegetation &&
         std::regex_search(name, plants);
}

std::string asprs_name(int64_t code) {
  static const ClassNames standard{{2, "ground"},
                                   {3, "low vegetation"},
                                   {4, "medium vegetation"},
                                   {5, "high vegetation"},
                                   {6, "building"},
                                   {9, "water"},
                                   {10, "rail"},
                                   {11, "road surface"},
                                   {13, "wire guard"},
                                   {14, "wire conductor"},
                                   {15, "transmission tower"},
                                   {16, "wire connector"},
                                   {17, "bridge deck"}};
  return name_of(standard, code);
}

}  // namespace pointveil::data
