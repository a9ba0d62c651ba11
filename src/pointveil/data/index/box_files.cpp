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

constexpr auto kBoxExtensions = std::to_array<std::string_view>({".txt", ".csv", ".tsv"});

bool may_hold_boxes(const Path& path) { return contains(kBoxExtensions, io::extension_of(path)); }

std::string path_key(const Path& path) { return lower_case(ancestor(path, 0).native()); }

std::vector<Path> candidates_for(const Path& cloud) {
  const Path folder = cloud.parent_path();
  const std::string stem = cloud.stem().string();
  std::vector<Path> stems;
  if (!may_hold_boxes(cloud)) stems.push_back(folder / stem);
  for (const char* ending : {"_boxes", ".boxes", "-boxes"})
    stems.push_back(folder / (stem + ending));
  for (const char* subfolder : {"boxes", "labels"}) {
    if (lower_case(ancestor_name(cloud)) == subfolder) return {};
    stems.insert(stems.end(), {folder / subfolder / stem, ancestor(cloud, 2) / subfolder / stem});
  }
  std::vector<Path> paths;
  for (const Path& start : stems) {
    for (const std::string_view extension : kBoxExtensions) paths.emplace_back(start) += extension;
  }
  return paths;
}

bool is_named_for_boxes(const Path& path) {
  return lower_case(path.stem().string()).ends_with("boxes") ||
         lower_case(ancestor_name(path)) == "boxes";
}

/// Whether text that fails to parse is a damaged box file: its header or rows look like boxes, or
/// it is named for boxes and does not look like a point cloud.
bool is_meant_as_boxes(const Path& path, std::string_view text) {
  constexpr int64_t kMinPoints = 50;
  if (io::has_box_header(text) || io::has_box_rows(text)) return true;
  return is_named_for_boxes(path) &&
         (std::ranges::count(text, '\n') < kMinPoints || !io::has_rows_of_numbers(text));
}

/// Counts the boxes in a file's first 64 kB, or returns nothing if it is not a box file. A damaged
/// one counts as one box, so that reading it later reports the error.
std::optional<size_t> count_boxes(const Path& path) try {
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

AnnotationSource box_annotation(const std::vector<Path>& paths) {
  return AnnotationSource::of(paths, [paths] {
    if (paths.size() > 1)
      throw Error("its boxes could be {} or {}: move one", paths[0].string(), paths[1].string());
    return parse_file(paths[0], [](auto text) { return io::parse_boxes(text); });
  });
}

}  // namespace

void pair_with_box_files(std::vector<FileRecord>& files, bool search_disk, bool boxes_expected) {
  std::map<std::string, Path> texts;
  for (const FileRecord& file : files) {
    if (may_hold_boxes(file.path)) texts[path_key(file.path)] = file.path;
  }
  if (texts.empty() && !search_disk) return;

  std::set<Path> box_files;
  for (FileRecord& cloud : files) {
    if (!io::is_supported(cloud.path)) continue;
    std::vector<Path> matches;
    for (Path path : candidates_for(cloud.path)) {
      const auto listed = texts.find(path_key(path));
      if (listed != texts.end()) path = listed->second;
      std::error_code ignored;
      if (listed == texts.end() && !(search_disk && is_regular_file(path, ignored))) continue;
      const std::optional<size_t> count = boxes_expected ? 1 : count_boxes(path);
      if (count) box_files.insert(path);
      if (count > 0) matches.push_back(path);
    }
    if (!matches.empty()) cloud.annotation = box_annotation(matches);
  }
  std::erase_if(files, [&](const FileRecord& file) { return box_files.contains(file.path); });
}

std::vector<std::string> box_file_failures(const std::vector<FileRecord>& entries) {
  std::vector<std::string> failures;
  for (const FileRecord& entry : entries) {
    if (!entry.annotation.has_objects) continue;
    const std::string cause = catch_file_error(entry.path, [&] { entry.annotation.read(true); });
    if (!cause.empty()) failures.push_back(cause);
  }
  return failures;
}

void apply_image_sets(const Path& folder, DatasetIndex& index) {
  const auto has_boxes = [](const FileRecord& entry) { return entry.annotation.has_objects; };
  if (std::ranges::none_of(index.entries, has_boxes) || index.has_splits()) return;
  const std::optional<Path> sets = find_child(folder, "imagesets");
  if (!sets) return;
  std::map<std::string, std::string> file_names;
  for (FileRecord& entry : index.entries)
    file_names[entry.name = entry.path.stem().string()] = entry.path.filename();
  // With its extension, the name "1634567800.25" does not lose its ".25" in `SplitLists::add`.
  SplitLists(*sets, "{}.txt", {Split::kTrain, Split::kVal, Split::kTest},
             [&](const std::string& name) { return find_or(file_names, name, name); })
      .apply(folder, index);
  std::erase_if(index.ignored_files, [&](const Path& path) { return path.parent_path() == *sets; });
}

}  // namespace pointveil::data
