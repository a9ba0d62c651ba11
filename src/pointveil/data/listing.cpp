#include "pointveil/data/listing.h"

#include <regex>
#include <set>

#include "pointveil/core/text.h"
#include "pointveil/data/box_files.h"
#include "pointveil/data/demo_rooms.h"
#include "pointveil/data/demo_shapes.h"
#include "pointveil/data/demo_streets.h"
#include "pointveil/data/folders.h"
#include "pointveil/data/layouts/layouts.h"
#include "pointveil/data/scan_set.h"
#include "pointveil/io/formats.h"
#include "pointveil/io/text/dialect.h"

namespace pointveil::data {
namespace {

namespace fs = std::filesystem;

/// Files that come with data and hold no points, so that nobody need be told of them.
bool is_description(const Path& path) {
  static const std::set<std::string> extensions{"", ".md", ".mtl", ".json", ".png", ".jpg", ".pdf"};
  static const std::regex names(
      R"((classes|parts|class_?names|readme.*|notes|licen[cs]e|copying|meta_?data|~\$.*|.*_ids)\.(txt|csv))");
  const std::string extension = io::extension_of(path);
  return extensions.contains(extension) ||
         ((extension == ".txt" || extension == ".csv") &&
          std::regex_match(lower_case(path.filename().string()), names));
}

/// Tables of coordinates that come with a survey, and are not of it.
bool is_companion(const Path& path) {
  static const std::regex names(
      R"((.*[_. -])?(traj|trajectory|poses?|gcps?|calib|calibration)([_. -].*)?)");
  return std::regex_match(lower_case(path.stem().string()), names);
}

/// A list of a split's files is named as a cloud of that split may be.
bool is_named_as_split(const Path& path) {
  static const std::set<std::string> names{"train", "val", "test", "trainval"};
  return names.contains(lower_case(path.stem().string()));
}

/// Whether files with this extension are as often something else.
bool is_general(const Path& path) {
  static const std::set<std::string> extensions{".txt", ".csv", ".tsv", ".asc", ".bin"};
  return extensions.contains(io::extension_of(path));
}

/// Beside files of other formats, a few rows of numbers are more likely a pose than a cloud.
bool looks_like_points(const Path& path, bool among_others) try {
  if (io::extension_of(path) == ".bin") return !among_others;
  const MappedFile file(path);
  for (const size_t size : {size_t{1} << 10, size_t{1} << 17}) {
    const auto dialect = io::Dialect::of(file.bytes().substr(0, size));
    if (dialect && (!among_others || dialect->names_axes ||
                    (dialect->header.empty() && dialect->sampled_rows > 4)))
      return true;
  }
  return false;
} catch (const Error&) {
  return !among_others;  // reading it will name the cause
}

/// A general file counts if it looks like points, or lies among such files and so is a bad one.
Listing plain_folder(std::vector<Entry> files) {
  const bool mixed = std::ranges::any_of(
      files, [](const Path& path) { return io::is_supported(path) && !is_general(path); },
      &Entry::path);
  const auto kind_of = [&](const Path& path) {
    const bool stands_alone = is_companion(path) || is_named_as_split(path);
    return stands_alone ? path.string()
                        : (mixed ? path.parent_path().string() : "") + io::extension_of(path);
  };
  std::set<std::string> kinds;
  for (const Entry& file : files) {
    const Path& path = file.path;
    if (is_general(path) && !is_description(path) && !is_companion(path) &&
        !kinds.contains(kind_of(path)) && looks_like_points(path, mixed))
      kinds.insert(kind_of(path));
  }
  Listing listing;
  for (Entry& file : files) {
    if (is_description(file.path)) continue;
    const bool counts = is_general(file.path) && !file.annotation.has_objects
                            ? kinds.contains(kind_of(file.path))
                            : io::is_supported(file.path);
    counts ? listing.entries.push_back(std::move(file)) : listing.others.push_back(file.path);
  }
  recognise_modelnet_meshes(listing);
  return listing;
}

Listing generated(const std::string& name) {
  if (name != kDemoShapes && name != kDemoRooms && name != kDemoStreets) {
    throw UsageError("there is no generated set '{}': use {}, {} or {}", name, kDemoShapes,
                     kDemoRooms, kDemoStreets);
  }
  const bool streets = name == kDemoStreets;
  return {.layout = "generated",
          .kind = name == kDemoShapes ? Listing::Kind::kShapes : Listing::Kind::kScenes,
          .classes = streets              ? demo_street_classes()
                     : name == kDemoRooms ? demo_room_classes()
                                          : demo_shape_classes(),
          .orientation = "upright",
          .outdoors = streets,
          .entries = {{name, Split::kTrain}, {name, Split::kTest}}};
}

}  // namespace

Listing Listing::of(const Path& source, const Reading& reading) {
  if (!fs::exists(source)) {
    if (source.string().starts_with("demo:")) return generated(source.string());
    throw UsageError("{}: there is no such file or folder", source.string());
  }
  std::vector<Entry> files = files_in(source);
  const bool is_folder = fs::is_directory(source);
  std::optional<Listing> listing = recognise_benchmark({source, files, reading});
  if (!listing) {
    pair_with_box_files(files, /*look_beside=*/!is_folder, reading.boxes);
    listing = is_folder ? plain_folder(std::move(files)) : Listing{.entries = files};
    if (is_folder) apply_image_sets(source, *listing);
  }
  listing->root = is_folder ? source : fs::absolute(source).parent_path();
  if (listing->entries.empty()) {
    throw Error("{} holds no file of points in a format that can be read: {}", source.string(),
                io::supported_formats());
  }
  if (!reading.variant.empty() && listing->variant.empty())
    throw UsageError("--variant is for ScanObjectNN, and {} is not that", source.string());
  return *std::move(listing);
}

bool Listing::holds_scenes(const Reading& reading) const {
  constexpr int64_t kFewestPointsOfScene = 50'000;
  constexpr size_t kMostTried = 10;
  if (kind != Kind::kEither) return kind == Kind::kScenes;
  const auto is_scene = [](const Entry& entry) {
    return io::is_scanner_format(entry.path) || entry.annotation.has_objects;
  };
  if (std::ranges::any_of(entries, is_scene)) return true;
  Reading unlabelled = reading;
  unlabelled.ignore_labels = true;
  for (const Entry& entry : std::span(entries).first(std::min(kMostTried, entries.size()))) {
    if (io::is_mesh_format(entry.path)) return false;
    try {
      const io::ScanFile::Facts facts = source_of(entry, unlabelled).open()->facts();
      return (facts.points >= kFewestPointsOfScene && !facts.is_mesh) ||
             source_of(entry, reading).open()->facts().has_codes;
    } catch (const Error&) {
      if (io::is_array_format(entry.path)) return false;  // of many shapes, or with a shape's label
    }
  }
  return false;  // reading them as shapes will name the causes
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

void Listing::tell_notes(Monitor& monitor) const {
  for (const std::string& note : notes) monitor.note(note);
  std::map<std::string, std::vector<const Path*>> unread;
  for (const Path& path : others) unread[io::extension_of(path)].push_back(&path);
  for (const auto& [extension, paths] : unread) {
    monitor.note(fmt::format(
        "Passing over {} files of the format '{}'{}, such as {}.", paths.size(), extension,
        is_general(*paths[0]) ? " that do not look like clouds" : "", paths[0]->string()));
  }
}

Split Listing::training_split(Monitor& monitor) const {
  tell_notes(monitor);
  const std::vector<Entry> loose = in(Split::kNone);
  if (in(Split::kTrain).empty()) {
    if (!loose.empty()) return Split::kNone;
    if (layout != kPlain && splits().size() == 1) {
      monitor.note(fmt::format("Training on what is all of the split '{}' in {}.",
                               name_of(entries[0].split), layout));
      return entries[0].split;
    }
    throw Error("{} has no training split: add a train folder, or name the one to train on",
                root.string());
  }
  std::set<std::string> folders;
  for (const Entry& entry : loose) folders.insert(entry.folder);
  if (layout == kPlain && folders.size() > 1 && splits().back() == Split::kTrain) {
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

}  // namespace pointveil::data
