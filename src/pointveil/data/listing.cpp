#include "pointveil/data/listing.h"

#include <algorithm>
#include <map>
#include <set>

#include "pointveil/core/text.h"
#include "pointveil/io/formats.h"

namespace pointveil::data {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPointsEnding = "points.npy";

Split split_named(const std::string& name) {
  static const std::map<std::string, Split> splits{
      {"train", Split::kTrain}, {"training", Split::kTrain}, {"val", Split::kVal},
      {"valid", Split::kVal},   {"validation", Split::kVal}, {"test", Split::kTest},
      {"testing", Split::kTest}};
  const auto found = splits.find(lower_case(name));
  return found == splits.end() ? Split::kNone : found->second;
}

/// Arrays that describe the points of another.
bool is_annotation(const std::string& name) {
  return name == "labels.npy" || name.ends_with("_labels.npy") || name.ends_with("_parts.npy");
}

/// Files that come with data and hold no points, so that nobody need be told of them.
bool is_description(const Path& path) {
  static const std::set<std::string> extensions{"", ".md", ".mtl", ".json", ".png", ".jpg", ".pdf"};
  const std::string name = lower_case(path.filename().string());
  return extensions.contains(io::extension_of(path)) || name == "classes.txt" ||
         name == "parts.txt" || name == "readme.txt" || name.ends_with("_ids.txt");
}

std::vector<Path> sorted_children(const Path& folder) {
  std::error_code failure;
  std::vector<Path> children(fs::directory_iterator(folder, failure), {});
  if (failure) throw Error("cannot list {}: {}", folder.string(), failure.message());
  std::ranges::sort(children);
  return children;
}

void add_file(Entry entry, Listing& listing) {
  const std::string name = lower_case(entry.path.filename().string());
  if (name.ends_with(kPointsEnding) && entry.split == Split::kNone) {
    entry.split = split_named(name.substr(0, name.find('_')));
  }
  if (!is_annotation(name) && !AtomicFile::is_draft(entry.path))
    listing.entries.push_back(std::move(entry));
}

/// `place` holds the folder, and what is known of its files. `above` guards against link loops.
void add_folder(const Entry& place, std::set<Path> above, Listing& listing) {
  if (!above.insert(fs::canonical(place.path)).second) return;
  for (const Path& child : sorted_children(place.path)) {
    const std::string name = child.filename().string();
    if (name.starts_with('.') || name == "__MACOSX") continue;
    Entry entry{child, place.split, place.folder};
    if (std::error_code unknown; !fs::is_directory(child, unknown)) {
      add_file(entry, listing);
      continue;
    }
    if (entry.split == Split::kNone && split_named(name) != Split::kNone) {
      entry.split = split_named(name);
    } else if (entry.folder.empty()) {
      entry.folder = name;
    }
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
  if (!fs::is_directory(path)) return {fs::absolute(path).parent_path(), {{path}}, {}};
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

std::optional<Path> find_in(const Path& folder, std::string_view name) {
  for (const Path& child : sorted_children(folder.empty() ? "." : folder)) {
    if (lower_case(child.filename().string()) == name) return child;
  }
  return std::nullopt;
}

std::optional<Path> labels_beside(const Path& points) {
  std::string name = lower_case(points.filename().string());
  if (!name.ends_with(kPointsEnding)) return std::nullopt;
  name.resize(name.size() - kPointsEnding.size());
  return find_in(points.parent_path(), name + "labels.npy");
}

}  // namespace pointveil::data
