#include "pointveil/data/scenes/scene_classes.h"

#include <set>

#include "pointveil/core/asprs.h"
#include "pointveil/data/scenes/measure_scans.h"

namespace pointveil::data {
namespace {

constexpr size_t kMaxClasses = 1000;
constexpr size_t kCodeSamples = 1000;
constexpr int64_t kRareOneIn = 10;  // a rarer code keeps its standard meaning

std::set<int64_t> labelled_codes(const Scan& scan, const LabelMap& label_map) {
  std::set<int64_t> codes;
  for (const auto& entry : scan.summary.codes) {
    if (label_map.meaning_of(entry.first, scan.summary.facts) == Meaning::kClass)
      codes.insert(entry.first);
  }
  return codes;
}

bool has_only_ground(const Scan& scan, const LabelMap& label_map) {
  return scan.summary.facts.asprs_codes &&
         labelled_codes(scan, label_map) == std::set{asprs::kGround};
}

/// Returns whether a scan clearly uses `code`, which LAS defines as unlabelled, as a class. The
/// scan's points must be loaded.
///
/// The edge of a labelled patch, and scattered labels, cut through surfaces, whereas two classes
/// mostly meet at a step in height, as from the ground to a roof or a tree. So the code is a class
/// if it is common, and if most horizontal neighbour pairs of one of its points and a labelled
/// point have such a step, far more often than pairs within one of the two sets.
bool is_used_as_class(int64_t code, const Scan& scan, const LabelMap& label_map) {
  constexpr double kMinFraction = 0.1;
  constexpr int64_t kMinPairs = 30;
  const ScanSummary& summary = scan.summary;
  const auto is_labelled = [&](int64_t other) {
    return label_map.meaning_of(other, summary.facts) == Meaning::kClass;
  };
  double with_code = 0;
  double labelled = 0;
  for (const auto& [other, count] : summary.codes) {
    if (other == code) with_code += static_cast<double>(count);
    if (is_labelled(other)) labelled += static_cast<double>(count);
  }
  if (std::min(with_code, labelled) < kMinFraction * static_cast<double>(summary.usable))
    return false;

  // Horizontal neighbour pairs, and those with a height step, by how many of the two have `code`.
  const double spacing = scan.stats().spacing;
  std::array<int64_t, 3> pairs{};
  std::array<int64_t, 3> stepped{};
  scan.store->for_each_sample(4 * kCodeSamples, [&](const io::ScanPoint& sample) {
    if (sample.code != code && !is_labelled(sample.code)) return;
    scan.store->for_each_in(Area::around(sample.xyz, spacing), [&](const io::ScanPoint& point) {
      if (point.row == sample.row || (point.code != code && !is_labelled(point.code))) return;
      const size_t kind = (sample.code == code ? 1 : 0) + (point.code == code ? 1 : 0);
      ++pairs[kind];
      stepped[kind] += std::abs(point.xyz[2] - sample.xyz[2]) > spacing ? 1 : 0;
    });
  });
  const auto step_rate = [&](size_t kind) {
    return static_cast<double>(stepped[kind]) /
           static_cast<double>(std::max<int64_t>(1, pairs[kind]));
  };
  return pairs[1] >= kMinPairs &&
         step_rate(1) > std::max(0.7, std::min(step_rate(0), step_rate(2)) + 0.4);
}

/// Returns whether most points with `code` are about as low as the other points around them.
bool lies_on_ground(int64_t code, const Scan& scan) {
  const double radius = 4 * scan.stats().spacing;
  int64_t votes = 0;
  scan.store->for_each_sample(kCodeSamples, [&](const io::ScanPoint& sample) {
    if (sample.code != code) return;
    bool is_raised = false;
    scan.store->for_each_in(Area::around(sample.xyz, radius), [&](const io::ScanPoint& point) {
      is_raised = is_raised || (point.code != code && point.xyz[2] < sample.xyz[2] - radius);
    });
    votes += is_raised ? -1 : 1;
  });
  return votes >= 0;
}

/// Finds the codes that are no class in the LAS standard, but that the data uses as classes.
std::set<int64_t> classes_against_standard(const std::vector<Scan>& scans,
                                           const LabelMap& label_map) {
  std::map<int64_t, int64_t> as_class;
  int64_t points = 0;
  for (const Scan& scan : scans_to_measure(scans)) {
    // If only the ground is labelled, the unlabelled code is simply everything else.
    if (labelled_codes(scan, label_map).empty() || has_only_ground(scan, label_map)) continue;
    for (const auto& [code, count] : scan.summary.codes) {
      points += count;
      if (code < 0 || label_map.names.contains(code)) continue;
      const Meaning meaning = label_map.meaning_of(code, scan.summary.facts);
      // The overlap code may cover all above the ground, so with standard codes it is no class.
      if (meaning == Meaning::kUnlabelled && code > 1 &&
          scan.summary.codes.contains(asprs::kGround) && lies_on_ground(asprs::kGround, scan))
        continue;
      if (meaning == Meaning::kNoise ||
          (meaning == Meaning::kUnlabelled && is_used_as_class(code, scan, label_map)))
        as_class[code] += count;
    }
  }
  std::set<int64_t> codes;
  for (const auto& [code, count] : as_class) {
    // Raw data may have much noise, but not a quarter.
    if (count * (code == 7 || code == 18 ? 4 : kRareOneIn) >= points) codes.insert(code);
  }
  return codes;
}

void refuse_unclear_codes(const std::vector<Scan>& scans, const LabelMap& label_map) {
  const std::set<int64_t> unclear = classes_against_standard(scans, label_map);
  if (unclear.empty()) return;
  std::set<int64_t> all(label_map.classes.begin(), label_map.classes.end());
  for (const Scan& scan : scans) {
    for (const auto& [code, count] : scan.summary.codes) {
      // Such data may have its own scheme of codes, so all its common codes are suggested.
      if (unclear.contains(code) || (code >= 0 && !label_map.names.contains(code) &&
                                     count * kRareOneIn >= scan.summary.usable))
        all.insert(code);
    }
  }
  throw UsageError(
      "LAS has no class {0}, but these scans seem to use {1} as one. Say which codes to learn: "
      "--classes {2} learns {1}, and --classes {3} leaves {1} out. Or name the codes in a "
      "classes.txt, with the name unclassified for those that are no class",
      fmt::join(unclear, " or "), unclear.size() > 1 ? "each" : "it", fmt::join(all, ","),
      fmt::join(label_map.classes, ","));
}

/// A LAS file may use its own scheme of codes. The sign is a class that is none in LAS, together
/// with a class 0 or without a class 2 that lies on the ground.
bool follows_standard(const std::vector<Scan>& scans, const LabelMap& label_map) {
  if (!std::ranges::all_of(scans, [](const Scan& s) { return s.summary.facts.asprs_codes; }))
    return false;
  if (std::ranges::none_of(label_map.classes, is_no_class_in_las)) return true;
  return label_map.class_index_of(0) < 0 && label_map.class_index_of(asprs::kGround) >= 0 &&
         std::ranges::all_of(
             scans_to_measure(scans),
             [](const Scan& scan) { return lies_on_ground(asprs::kGround, scan); });
}

/// Such as "5 tree", or "5" if it has no name.
std::string code_and_name(const LabelMap& label_map, int64_t code) {
  return label_map.names.contains(code) ? fmt::format("{} {}", code, label_map.names.at(code))
                                        : std::to_string(code);
}

std::string why_left_out(const LabelMap& label_map, int64_t code, Meaning meaning) {
  if (code < 0) return meaning == Meaning::kNoise ? "noise" : "no label";
  return fmt::format("{} ({})", code_and_name(label_map, code),
                     meaning == Meaning::kClass                    ? "not in --classes"
                     : meaning == Meaning::kNoise                  ? "noise"
                     : label_map.names.contains(code) || code <= 1 ? "unlabelled"
                     : code == 8                                   ? "key point, in LAS"
                                                                   : "overlap, in LAS");
}

}  // namespace

void choose_classes(const std::vector<Scan>& scans, LabelMap& label_map, bool keeps_head,
                    Monitor& monitor) {
  std::set<int64_t> found;
  size_t fewest = 2;
  for (const Scan& scan : scans) {
    const std::set<int64_t> codes = labelled_codes(scan, label_map);
    found.insert(codes.begin(), codes.end());
    const auto is_partial = [&](const auto& entry) {
      return is_partial_label(name_of(label_map.names, entry.first));
    };
    if (std::ranges::any_of(scan.summary.codes, is_partial)) {
      fewest = keeps_head ? 1 : 2;
      continue;
    }
    if (codes.empty()) monitor.note(fmt::format("{} has no labelled point.", scan.path.string()));
    if (has_only_ground(scan, label_map))
      monitor.note(fmt::format("{} has only ground labelled.", scan.path.string()));
  }
  const bool is_chosen = !label_map.classes.empty();
  if (!is_chosen) label_map.classes.assign(found.begin(), found.end());
  if (label_map.classes.size() < fewest || label_map.classes.size() > kMaxClasses) {
    throw UsageError(
        "training needs 2 to {} classes, and there are {}. In LAS, 0 and 1 mean unlabelled unless "
        "you make them classes, as --classes 1,2 or a name in classes.txt does. --label-field or "
        "--columns names another field of labels",
        kMaxClasses, label_map.classes.size());
  }
  if (!is_chosen) refuse_unclear_codes(scans, label_map);
  if (!follows_standard(scans, label_map)) return;
  for (const int64_t code : label_map.classes) {
    if (asprs_name(code) != std::to_string(code)) label_map.names.emplace(code, asprs_name(code));
  }
}

void note_classes(const std::vector<Scan>& scans, const LabelMap& label_map,
                  const std::vector<PartialLabel>& partial, const std::vector<int64_t>& learnt,
                  Monitor& monitor) {
  constexpr size_t kMaxListed = 50;
  std::vector<std::string> classes;
  for (const int64_t code : label_map.classes)
    classes.push_back(
        fmt::format("{}: {}", code_and_name(label_map, code), learnt[classes.size()]));
  for (const PartialLabel& label : partial)
    classes.push_back(
        fmt::format("{}: {}", label_map.names.at(label.code), learnt[classes.size()]));
  monitor.note(fmt::format("Learning {} classes from these labelled points: {}.",
                           label_map.classes.size(), fmt::join(classes, ", ")));

  std::map<std::string, int64_t> left_out;
  for (const Scan& scan : scans) {
    left_out["withheld"] += scan.summary.withheld;
    for (const auto& [code, count] : scan.summary.codes) {
      if (label_map.class_index_of(code) < 0 &&
          std::ranges::count(partial, code, &PartialLabel::code) == 0)
        left_out[why_left_out(label_map, code, label_map.meaning_of(code, scan.summary.facts))] +=
            count;
    }
  }
  std::vector<std::string> reasons;
  for (const auto& [reason, count] : left_out) {
    if (count > 0) reasons.push_back(fmt::format("{}: {}", reason, count));
  }
  if (reasons.size() > kMaxListed) {
    reasons.resize(kMaxListed);
    reasons.emplace_back("and more");
  }
  if (!reasons.empty())
    monitor.note(fmt::format("Leaving out these points: {}.", fmt::join(reasons, ", ")));
}

}  // namespace pointveil::data
