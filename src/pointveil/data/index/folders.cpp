#include "pointveil/data/index/folders.h"

#include <algorithm>
#include <map>
#include <regex>
#include <set>

#include "pointveil/core/text.h"

namespace pointveil::data {
namespace {

namespace fs = std::filesystem;

/// A folder's entries by their names in lower case.
using Children = std::multimap<std::string, Path>;

Split split_named(const std::string& name) {
  static const std::map<std::string, Split> splits{
      {"train", Split::kTrain}, {"training", Split::kTrain}, {"val", Split::kVal},
      {"valid", Split::kVal},   {"validation", Split::kVal}, {"test", Split::kTest},
      {"testing", Split::kTest}};
  const auto found = splits.find(lower_case(name));
  return found == splits.end() ? Split::kNone : found->second;
}

/// "train" for "train.npy", "points_train.npy", "modelnet_train_points.npy" and "data_train0.h5".
Split split_of_array(const std::string& name) {
  static const std::regex pattern(
      R"((?:.*points.*[_-])?([a-z]+)\.npy|(?:.*[_-])?([a-z]+)[_-]points.*\.npy)");
  static const std::regex archive(
      R"((?:.*[_-])?(train|training|val|test)\d*(?:[_-]\d+)?\.(?:npz|h5|hdf5))");
  std::smatch parts;
  const bool is_archive = name.ends_with(".npz") || name.ends_with("5");
  if (is_archive && std::regex_match(name, parts, archive)) return split_named(parts.str(1));
  if (!name.ends_with(".npy") || !std::regex_match(name, parts, pattern)) return Split::kNone;
  return split_named(parts.str(1) + parts.str(2));
}

/// The array of `kind` that goes with an array of points: "x_labels.npy" for "x_points.npy", and
/// for "x.npy".
std::string companion_name(std::string name, const std::string& kind) {
  const size_t at = lower_case(name).rfind("points");
  return at != std::string::npos ? name.replace(at, 6, kind)
                                 : name.insert(std::max<size_t>(4, name.size()) - 4, "_" + kind);
}

std::optional<Path> companion(const std::string& name, const std::string& kind,
                              const Children& beside) {
  if (!name.ends_with(".npy")) return std::nullopt;
  const auto found = beside.find(companion_name(name, kind));
  return found == beside.end() ? std::nullopt : std::optional(found->second);
}

Children children_of(const Path& folder) {
  std::error_code failure;
  std::vector<Path> paths(fs::directory_iterator(folder.empty() ? "." : folder, failure), {});
  if (failure) throw Error("cannot list {}: {}", folder.string(), failure.message());
  std::ranges::sort(paths);
  Children children;
  for (const Path& path : paths) {
    const std::string name = lower_case(path.filename().string());
    if (!name.starts_with('.') && name != "__macosx" && !AtomicFile::is_draft(path))
      children.emplace(name, path);
  }
  return children;
}

bool is_folder(const Path& path) {
  std::error_code unknown;
  return fs::is_directory(path, unknown);
}

/// A folder that is named like a split, but has splits in it, is a class: there are trains.
Split split_of_folder(const std::string& name, const Path& folder) {
  if (split_named(name) == Split::kNone) return Split::kNone;
  for (const auto& [inner, path] : children_of(folder)) {
    const Split split = split_named(inner);
    if ((split == Split::kVal || split == Split::kTest) && is_folder(path)) return Split::kNone;
  }
  return split_named(name);
}

/// `place` holds the folder, and what is known of its files. `outer` guards against link loops.
void add_folder(const FileRecord& place, std::set<Path> outer, std::vector<FileRecord>& files) {
  if (!outer.insert(fs::canonical(place.path)).second) return;
  const Children children = children_of(place.path);
  std::set<std::optional<Path>> annotations;
  for (const auto& child : children) {
    annotations.insert(
        {companion(child.first, "labels", children), companion(child.first, "parts", children)});
  }
  for (const auto& [name, path] : children) {
    FileRecord entry{path, place.split, place.folder};
    if (!is_folder(path)) {
      if (entry.split == Split::kNone) entry.split = split_of_array(name);
      entry.labels = companion(name, "labels", children);
      entry.parts = companion(name, "parts", children);
      if (!annotations.contains(path)) files.push_back(entry);
      continue;
    }
    if (entry.split == Split::kNone) entry.split = split_of_folder(name, path);
    if (entry.split == place.split && entry.folder.empty()) entry.folder = path.filename().string();
    add_folder(entry, outer, files);
  }
}

}  // namespace

std::vector<FileRecord> files_in(const Path& source) {
  std::vector<FileRecord> files;
  if (is_folder(source)) {
    add_folder({source}, {}, files);
    return files;
  }
  const std::string name = source.filename().string();
  const auto beside = [&](const std::string& kind) -> std::optional<Path> {
    const Path path = source.parent_path() / companion_name(name, kind);
    return lower_case(name).ends_with(".npy") && exists(path) ? std::optional(path) : std::nullopt;
  };
  return {{.path = source, .labels = beside("labels"), .parts = beside("parts")}};
}

std::optional<Path> find_in(const Path& folder, const std::string& name) {
  const Children children = children_of(folder);
  const auto found = children.find(name);
  return found == children.end() ? std::nullopt : std::optional(found->second);
}

Path above(const Path& path, int levels) {
  Path folder = absolute(path).lexically_normal();
  if (!folder.has_filename()) folder = folder.parent_path();
  while (levels-- > 0) folder = folder.parent_path();
  return folder;
}

bool is_within(const Path& inner, const Path& outer) {
  return (above(inner, 0) / "").native().starts_with((above(outer, 0) / "").native());
}

}  // namespace pointveil::data
