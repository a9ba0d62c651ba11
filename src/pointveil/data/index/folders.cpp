#include "pointveil/data/index/folders.h"

#include <regex>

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
  return find_or(splits, lower_case(name), Split::kNone);
}

/// The split in an array's file name, as in "train.npy", "points_train.npy" or "data_train0.h5".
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

/// Gives "x_labels.npy" for "x_points.npy" or "x.npy", if `kind` is "labels".
std::string sidecar_name(std::string name, const std::string& kind) {
  const size_t at = lower_case(name).rfind("points");
  return at != std::string::npos ? name.replace(at, 6, kind)
                                 : name.insert(std::max<size_t>(4, name.size()) - 4, "_" + kind);
}

std::optional<Path> child_named(const Children& children, const std::string& name) {
  const auto child = children.find(name);
  return child == children.end() ? std::nullopt : std::optional(child->second);
}

std::optional<Path> sidecar(const std::string& name, const std::string& kind,
                            const Children& children) {
  return name.ends_with(".npy") ? child_named(children, sidecar_name(name, kind)) : std::nullopt;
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
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

/// A folder named "train" that has a val or test folder inside is the class of railway trains.
Split split_of_folder(const std::string& name, const Path& folder) {
  if (split_named(name) == Split::kNone) return Split::kNone;
  for (const auto& [inner, path] : children_of(folder)) {
    const Split split = split_named(inner);
    if ((split == Split::kVal || split == Split::kTest) && is_folder(path)) return Split::kNone;
  }
  return split_named(name);
}

/// Lists `folder`, whose files inherit its split and class. `visited` guards against link loops.
void add_folder(const FileRecord& folder, std::set<Path> visited, std::vector<FileRecord>& files) {
  if (!visited.insert(fs::canonical(folder.path)).second) return;
  const Children children = children_of(folder.path);
  std::set<std::optional<Path>> sidecars;
  for (const auto& [name, path] : children)
    sidecars.insert({sidecar(name, "labels", children), sidecar(name, "parts", children)});
  for (const auto& [name, path] : children) {
    FileRecord entry{path, folder.split, folder.folder};
    if (!is_folder(path)) {
      if (entry.split == Split::kNone) entry.split = split_of_array(name);
      entry.labels = sidecar(name, "labels", children);
      entry.parts = sidecar(name, "parts", children);
      if (!sidecars.contains(path)) files.push_back(entry);
      continue;
    }
    if (entry.split == Split::kNone) entry.split = split_of_folder(name, path);
    if (entry.split == folder.split && entry.folder.empty())
      entry.folder = path.filename().string();
    add_folder(entry, visited, files);
  }
}

}  // namespace

std::vector<FileRecord> list_files(const Path& source) {
  const std::string name = source.filename().string();
  const auto beside = [&](const std::string& kind) -> std::optional<Path> {
    const Path path = source.parent_path() / sidecar_name(name, kind);
    return lower_case(name).ends_with(".npy") && exists(path) ? std::optional(path) : std::nullopt;
  };
  if (!is_folder(source))
    return {{.path = source, .labels = beside("labels"), .parts = beside("parts")}};
  std::vector<FileRecord> files;
  add_folder({source}, {}, files);
  return files;
}

std::optional<Path> find_child(const Path& folder, const std::string& name) {
  return child_named(children_of(folder), name);
}

Path ancestor(const Path& path, int levels) {
  Path folder = absolute(path).lexically_normal();
  if (!folder.has_filename()) folder = folder.parent_path();
  while (levels-- > 0) folder = folder.parent_path();
  return folder;
}

bool is_within(const Path& inner, const Path& outer) {
  return (ancestor(inner, 0) / "").native().starts_with((ancestor(outer, 0) / "").native());
}

}  // namespace pointveil::data
