#include "pointveil/data/index/dataset_index.h"

#include <regex>
#include <set>

#include "pointveil/core/text.h"
#include "pointveil/data/benchmarks/benchmarks.h"
#include "pointveil/data/benchmarks/semantic3d.h"
#include "pointveil/data/index/box_files.h"
#include "pointveil/data/index/folders.h"
#include "pointveil/data/scenes/scan_set.h"
#include "pointveil/data/synthetic/demo_rooms.h"
#include "pointveil/data/synthetic/demo_shapes.h"
#include "pointveil/data/synthetic/demo_streets.h"
#include "pointveil/io/format.h"
#include "pointveil/io/text/sniff.h"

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

using TextTest = std::function<bool(std::string_view)>;

/// Raw floats, and what cannot be read as text, count only where there are no other formats.
bool looks_like_points(const Path& path, bool among_others, const TextTest& test) try {
  if (io::extension_of(path) == ".bin") return !among_others;
  return test(MappedFile(path).bytes());
} catch (const Error&) {
  return !among_others;  // reading it will name the cause
}

/// The general files that are plainly tables or logs. If all are, reading them will say what they
/// lack.
std::set<Path> other_tables_among(const std::vector<FileRecord>& files, bool columns_are_named) {
  std::set<Path> tables;
  bool has_more = false;
  for (const FileRecord& file : files) {
    const Path& path = file.path;
    if (!io::is_supported(path) || is_description(path)) continue;
    try {
      if (is_general(path) && io::is_text_format(path) && !file.annotation.has_objects &&
          io::looks_like_other_table(MappedFile(path).bytes(), columns_are_named)) {
        tables.insert(path);
        continue;
      }
    } catch (const Error&) {
      continue;  // it is not text, so it may be a bad file
    }
    has_more = true;
  }
  return has_more ? tables : std::set<Path>();
}

/// A general file counts if it looks like points, or lies among such files and so is a bad one.
DatasetIndex plain_folder(std::vector<FileRecord> files, const ReadOptions& reading) {
  const bool columns_are_named = !reading.columns.empty() || !reading.usual_columns.empty();
  const bool mixed = std::ranges::any_of(
      files, [](const Path& path) { return io::is_supported(path) && !is_general(path); },
      &FileRecord::path);
  const auto kind_of = [&](const Path& path) {
    const bool stands_alone = is_companion(path) || is_named_as_split(path);
    return stands_alone ? path.string()
                        : (mixed ? path.parent_path().string() : "") + io::extension_of(path);
  };
  const std::set<Path> tables = other_tables_among(files, columns_are_named);
  std::set<std::string> kinds;
  const auto find_kinds = [&](const TextTest& test) {
    for (const FileRecord& file : files) {
      const Path& path = file.path;
      if (is_general(path) && !is_description(path) && !is_companion(path) &&
          !tables.contains(path) && !kinds.contains(kind_of(path)) &&
          looks_like_points(path, mixed, test))
        kinds.insert(kind_of(path));
    }
  };
  find_kinds([&](std::string_view text) {
    return (mixed ? io::looks_like_cloud : io::could_be_cloud)(text, columns_are_named);
  });
  if (kinds.empty() && !mixed) find_kinds(io::has_rows_of_numbers);
  DatasetIndex index;
  for (FileRecord& file : files) {
    if (is_description(file.path)) continue;
    const bool counts = is_general(file.path) && !file.annotation.has_objects
                            ? kinds.contains(kind_of(file.path)) && !tables.contains(file.path)
                            : io::is_supported(file.path);
    counts ? index.entries.push_back(std::move(file)) : index.others.push_back(file.path);
  }
  recognise_modelnet_meshes(index);
  return index;
}

DatasetIndex generated(const std::string& name) {
  if (name != kDemoShapes && name != kDemoRooms && name != kDemoStreets) {
    throw UsageError("there is no generated set '{}': use {}, {} or {}", name, kDemoShapes,
                     kDemoRooms, kDemoStreets);
  }
  const bool streets = name == kDemoStreets;
  return {.layout = "generated",
          .kind = name == kDemoShapes ? DatasetIndex::Kind::kShapes : DatasetIndex::Kind::kScenes,
          .classes = streets              ? demo_street_classes()
                     : name == kDemoRooms ? demo_room_classes()
                                          : demo_shape_classes(),
          .orientation = "upright",
          .outdoors = streets,
          .entries = {{name, Split::kTrain}, {name, Split::kTest}}};
}

}  // namespace

DatasetIndex DatasetIndex::of(const Path& source, const ReadOptions& reading) {
  if (!fs::exists(source)) {
    if (source.string().starts_with("demo:")) return generated(source.string());
    throw UsageError("{}: there is no such file or folder", source.string());
  }
  std::vector<FileRecord> files = files_in(source);
  const bool is_folder = fs::is_directory(source);
  std::optional<DatasetIndex> index = recognise_benchmark({source, files, reading});
  const bool is_benchmark = index.has_value();
  if (!is_benchmark) {
    pair_with_box_files(files, /*look_beside=*/!is_folder, reading.boxes);
    index = is_folder ? plain_folder(std::move(files), reading) : DatasetIndex{.entries = files};
    if (is_folder) apply_image_sets(source, *index);
    if (!reading.boxes) index->box_failures = box_file_failures(index->entries);
  }
  index->root = is_folder ? source : fs::absolute(source).parent_path();
  if (!is_benchmark) pair_with_labels_files(*index, /*look_beside=*/!is_folder);
  if (index->entries.empty()) {
    throw Error("{} holds no file of points in a format that can be read: {}", source.string(),
                io::supported_formats());
  }
  if (!reading.variant.empty() && index->variant.empty())
    throw UsageError("--variant is for ScanObjectNN, and {} is not that", source.string());
  return *std::move(index);
}

bool DatasetIndex::holds_scenes(const ReadOptions& reading) const {
  constexpr int64_t kMinPointsOfScene = 50'000;
  constexpr size_t kMaxTried = 10;
  if (kind != Kind::kEither) return kind == Kind::kScenes;
  const auto is_scene = [](const FileRecord& entry) {
    return io::is_scanner_format(entry.path) || entry.annotation.has_objects;
  };
  if (std::ranges::any_of(entries, is_scene)) return true;
  ReadOptions unlabelled = reading;
  unlabelled.ignore_labels = true;
  for (const FileRecord& entry : std::span(entries).first(std::min(kMaxTried, entries.size()))) {
    if (io::is_mesh_format(entry.path)) return false;
    try {
      const io::ScanFile::Facts facts = source_of(entry, unlabelled).open()->facts();
      return (facts.points >= kMinPointsOfScene && !facts.is_mesh) ||
             source_of(entry, reading).open()->facts().has_codes;
    } catch (const Error&) {
      if (io::is_array_format(entry.path)) return false;  // of many shapes, or with a shape's label
    }
  }
  return false;  // reading them as shapes will name the causes
}

std::vector<FileRecord> DatasetIndex::in(Split split) const {
  std::vector<FileRecord> found;
  std::ranges::copy_if(entries, std::back_inserter(found),
                       [&](const FileRecord& entry) { return entry.split == split; });
  return found;
}

std::vector<Split> DatasetIndex::splits() const {
  std::set<Split> found;
  for (const FileRecord& entry : entries) found.insert(entry.split);
  return {found.begin(), found.end()};
}

void DatasetIndex::tell_notes(Monitor& monitor) const {
  for (const std::string& note : notes) monitor.note(note);
  if (!box_failures.empty()) {
    monitor.note(fmt::format("Passing over {} files of boxes that cannot be read, such as {}.",
                             box_failures.size(), box_failures[0]));
  }
  std::map<std::string, std::vector<const Path*>> unread;
  for (const Path& path : others) unread[io::extension_of(path)].push_back(&path);
  for (const auto& [extension, paths] : unread) {
    monitor.note(fmt::format(
        "Passing over {} files of the format '{}'{}, such as {}.", paths.size(), extension,
        is_general(*paths[0]) ? " that do not look like clouds" : "", paths[0]->string()));
  }
}

Split DatasetIndex::training_split(Monitor& monitor) const {
  tell_notes(monitor);
  const std::vector<FileRecord> loose = in(Split::kNone);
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
  for (const FileRecord& entry : loose) folders.insert(entry.folder);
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
