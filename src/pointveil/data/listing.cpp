#include "pointveil/data/listing.h"

#include <algorithm>
#include <map>
#include <regex>
#include <set>

#include "pointveil/core/text.h"
#include "pointveil/io/formats.h"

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

/// "train" for "train.npy", "points_train.npy" and "modelnet_train_points.npy".
Split split_of_array(const std::string& name) {
  static const std::regex pattern(
      R"((?:.*points.*[_-])?([a-z]+)\.npy|(?:.*[_-])?([a-z]+)[_-]points.*\.npy)");
  std::smatch parts;
  if (!name.ends_with(".npy") || !std::regex_match(name, parts, pattern)) return Split::kNone;
  return split_named(parts.str(1) + parts.str(2));
}

/// The array of `kind` that goes with an array of points: "x_labels.npy" for "x_points.npy", and
/// for "x.npy".
std::optional<Path> companion(std::string name, const std::string& kind, const Children& beside) {
  if (!name.ends_with(".npy")) return std::nullopt;
  if (const size_t at = name.rfind("points"); at != std::string::npos) {
    name.replace(at, 6, kind);
  } else {
    name.insert(name.size() - 4, "_" + kind);
  }
  const auto found = beside.find(name);
  return found == beside.end() ? std::nullopt : std::optional(found->second);
}

/// Files that come with data and hold no points, so that nobody need be told of them.
bool is_description(const Path& path) {
  static const std::set<std::string> extensions{"", ".md", ".mtl", ".json", ".png", ".jpg", ".pdf"};
  const std::string name = lower_case(path.filename().string());
  return extensions.contains(io::extension_of(path)) || name == "classes.txt" ||
         name == "parts.txt" || name == "readme.txt" || name.ends_with("_ids.txt");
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

/// `place` holds the folder, and what is known of its files. `above` guards against link loops.
void add_folder(const Entry& place, std::set<Path> above, Listing& listing) {
  if (!above.insert(fs::canonical(place.path)).second) return;
  const Children children = children_of(place.path);
  std::set<std::optional<Path>> annotations;
  for (const auto& child : children) {
    annotations.insert(
        {companion(child.first, "labels", children), companion(child.first, "parts", children)});
  }
  for (const auto& [name, path] : children) {
    Entry entry{path, place.split, place.folder};
    if (!is_folder(path)) {
      if (entry.split == Split::kNone) entry.split = split_of_array(name);
      entry.labels = companion(name, "labels", children);
      entry.parts = companion(name, "parts", children);
      if (!annotations.contains(path)) listing.entries.push_back(entry);
      continue;
    }
    if (entry.split == Split::kNone) entry.split = split_of_folder(name, path);
    if (entry.split == place.split && entry.folder.empty()) entry.folder = path.filename().string();
    add_folder(entry, above, listing);
  }
}

}  // namespace

std::string_view name_of(Split split) {
  constexpr auto kNames = std::to_array<std::string_view>({"all", "train", "val", "test"});
  return kNames.at(static_cast<size_t>(split));
}

Listing Listing::of(const Path& path) {
  return of(path, io::is_supported, io::supported_formats());
}

Listing Listing::of(const Path& path, bool (*reads)(const Path&), const std::string& formats) {
  if (!fs::exists(path)) throw UsageError("{}: there is no such file or folder", path.string());
  if (!fs::is_directory(path)) {
    const Path folder = fs::absolute(path).parent_path();
    const std::string name = lower_case(path.filename().string());
    const Children beside = name.ends_with(".npy") ? children_of(folder) : Children();
    return {folder,
            {{.path = path,
              .labels = companion(name, "labels", beside),
              .parts = companion(name, "parts", beside)}},
            {}};
  }
  Listing listing{.root = path};
  add_folder({path}, {}, listing);
  std::erase_if(listing.entries, [&](const Entry& entry) {
    if (!reads(entry.path)) listing.others.push_back(entry.path);
    return !reads(entry.path);
  });
  if (listing.entries.empty()) {
    throw Error("{} holds no file of a format that can be read: {}", path.string(), formats);
  }
  return listing;
}

std::vector<Entry> Listing::in(Split split) const {
  std::vector<Entry> found;
  std::ranges::copy_if(entries, std::back_inserter(found),
                       [&](const Entry& entry) { return entry.split == split; });
  return found;
}

std::vector<Split> Listing::splits() const {
  std::set<Split> found;
  for (const Entry& entry : entries) found.insert(entry.split);
  return {found.begin(), found.end()};
}

void Listing::note_unread(Monitor& monitor) const {
  std::map<std::string, int64_t> unread;
  for (const Path& path : others) {
    if (!is_description(path)) ++unread[io::extension_of(path)];
  }
  for (const auto& [extension, count] : unread) {
    monitor.note(fmt::format("Passing over {} files of the format '{}'.", count, extension));
  }
}

Split Listing::training_split(Monitor& monitor) const {
  note_unread(monitor);
  const std::vector<Entry> loose = in(Split::kNone);
  if (in(Split::kTrain).empty()) {
    if (!loose.empty()) return Split::kNone;
    throw Error("{} has no training split: add a train folder, or name the one to train on",
                root.string());
  }
  std::set<std::string> folders;
  for (const Entry& entry : loose) folders.insert(entry.folder);
  if (folders.size() > 1 && splits().back() == Split::kTrain) {
    throw Error(
        "{} has a train folder beside others, such as {}. If it is a class, rename it; if it "
        "is the training split, name it as the data",
        root.string(), *folders.rbegin());
  }
  if (!loose.empty()) {
    monitor.note(fmt::format("Passing over {} files that are in no split, such as {}.",
                             loose.size(), loose.front().path.string()));
  }
  return Split::kTrain;
}

void refuse_failures(const std::vector<std::string>& failures, size_t files) {
  if (failures.empty()) return;
  if (files == 1) throw Error("{}", failures.front());
  throw Error("{} of the {} files cannot be read. Mend or move them, and try again:\n  {}",
              failures.size(), files, fmt::join(failures, "\n  "));
}

std::optional<Path> find_in(const Path& folder, const std::string& name) {
  const Children children = children_of(folder);
  const auto found = children.find(name);
  return found == children.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace pointveil::data
