#include "pointveil/data/index/box_files.h"

#include "pointveil/core/text.h"
#include "pointveil/data/index/folders.h"
#include "pointveil/data/index/split_lists.h"
#include "pointveil/data/read_failures.h"
#include "pointveil/io/boxes/box_text.h"
#include "pointveil/io/format.h"
#include "pointveil/io/text/sniff.h"

namespace pointveil::data {
namespace {

constexpr auto kExtensions = std::to_array<std::string_view>({".txt", ".csv", ".tsv"});

bool may_hold_boxes(const Path& path) {
  return std::ranges::count(kExtensions, io::extension_of(path)) > 0;
}

std::string key_of(const Path& path) { return lower_case(above(path, 0).native()); }

std::vector<Path> candidates_for(const Path& cloud) {
  const Path folder = cloud.parent_path();
  const std::string stem = cloud.stem().string();
  std::vector<Path> stems;
  if (!may_hold_boxes(cloud)) stems.push_back(folder / stem);
  for (const char* ending : {"_boxes", ".boxes", "-boxes"})
    stems.push_back(folder / (stem + ending));
  for (const char* own : {"boxes", "labels"}) {
    if (lower_case(name_above(cloud)) == own) return {};
    stems.insert(stems.end(), {folder / own / stem, above(cloud, 2) / own / stem});
  }
  std::vector<Path> paths;
  for (const Path& start : stems) {
    for (const std::string_view extension : kExtensions) paths.emplace_back(start) += extension;
  }
  return paths;
}

bool is_named_for_boxes(const Path& path) {
  return lower_case(path.stem().string()).ends_with("boxes") ||
         lower_case(name_above(path)) == "boxes";
}

/// A text that does not read as boxes is meant to hold some if its header or its rows are theirs,
/// or if its name says so and it is no cloud.
bool is_meant_as_boxes(const Path& path, std::string_view text) {
  constexpr int64_t kMinPoints = 50;
  if (io::has_box_header(text) || io::has_box_rows(text)) return true;
  return is_named_for_boxes(path) &&
         (std::ranges::count(text, '\n') < kMinPoints || !io::has_rows_of_numbers(text));
}

/// Those at its start; nothing if it is not a file of boxes. A damaged one counts as one box, so
/// that reading it names the fault.
std::optional<size_t> boxes_counted_in(const Path& path) try {
  constexpr size_t kSampledBytes = 1 << 16;
  const MappedFile file(path);
  std::string_view text = file.bytes();
  if (text.size() > kSampledBytes) text = text.substr(0, text.find_last_of("\r\n", kSampledBytes));
  try {
    return io::parse_boxes(text).size();
  } catch (const Error&) {
    return is_meant_as_boxes(path, text) ? std::optional<size_t>(1) : std::nullopt;
  }
} catch (const Error&) {  // it cannot even be read as text
  return is_named_for_boxes(path) ? std::optional<size_t>(1) : std::nullopt;
}

AnnotationSource boxes_in(const std::vector<Path>& paths) {
  return AnnotationSource::of(paths, [paths] {
    if (paths.size() > 1)
      throw Error("its boxes could be {} or {}: move one", paths[0].string(), paths[1].string());
    return about(paths[0], [&] { return io::parse_boxes(MappedFile(paths[0]).bytes()); });
  });
}

}  // namespace

void pair_with_box_files(std::vector<FileRecord>& files, bool look_beside, bool expected) {
  std::map<std::string, Path> texts;
  for (const FileRecord& file : files) {
    if (may_hold_boxes(file.path)) texts[key_of(file.path)] = file.path;
  }
  if (texts.empty() && !look_beside) return;

  std::set<Path> taken;
  for (FileRecord& cloud : files) {
    if (!io::is_supported(cloud.path)) continue;
    std::vector<Path> found;
    for (Path path : candidates_for(cloud.path)) {
      const auto listed = texts.find(key_of(path));
      if (listed != texts.end()) path = listed->second;
      std::error_code unknown;
      const bool is_there =
          listed != texts.end() || (look_beside && is_regular_file(path, unknown));
      if (!is_there) continue;
      const std::optional<size_t> count = expected ? 1 : boxes_counted_in(path);
      if (count) taken.insert(path);
      if (count > 0) found.push_back(path);
    }
    if (!found.empty()) cloud.annotation = boxes_in(found);
  }
  std::erase_if(files, [&](const FileRecord& file) { return taken.contains(file.path); });
}

std::vector<std::string> box_file_failures(const std::vector<FileRecord>& entries) {
  std::vector<std::string> failures;
  for (const FileRecord& entry : entries) {
    if (!entry.annotation.has_objects) continue;
    const std::string cause = failure_of(entry.path, [&] { entry.annotation.read(true); });
    if (!cause.empty()) failures.push_back(cause);
  }
  return failures;
}

void apply_image_sets(const Path& folder, DatasetIndex& index) {
  const auto has_boxes = [](const FileRecord& entry) { return entry.annotation.has_objects; };
  if (std::ranges::none_of(index.entries, has_boxes) || index.splits() != std::vector{Split::kNone})
    return;
  const std::optional<Path> sets = find_in(folder, "imagesets");
  if (!sets) return;
  std::map<std::string, std::string> file_names;
  for (FileRecord& entry : index.entries)
    file_names[entry.name = entry.path.stem().string()] = entry.path.filename();
  SplitLists lists;
  for (const Split split : {Split::kTrain, Split::kVal, Split::kTest}) {
    const Path list = *sets / fmt::format("{}.txt", name_of(split));
    if (!exists(list)) continue;
    std::vector<std::string> names = lines_of(list);
    for (std::string& name : names) {  // the end of "1634567800.25" is no extension
      if (file_names.contains(name)) name = file_names[name];
    }
    lists.add(list, split, names);
  }
  lists.apply(folder, index);
  std::erase_if(index.others, [&](const Path& path) { return path.parent_path() == *sets; });
}

}  // namespace pointveil::data
