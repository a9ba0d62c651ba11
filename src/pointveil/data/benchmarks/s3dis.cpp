// S3DIS as it is downloaded: a room is a folder with a text file for each of its objects.

#include "pointveil/core/text.h"
#include "pointveil/data/benchmarks/common.h"
#include "pointveil/io/text/cells.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::data {
namespace {

/// Each object's file, and its class code.
using RoomObjects = std::vector<std::pair<Path, double>>;

/// An object of an unknown class, such as "stairs", is clutter, or else unlabelled if the user's
/// classes.txt has no clutter.
RoomObjects room_objects(const FileRecord& room, std::vector<std::string>& notes) {
  std::map<std::string, double> codes{{"clutter", -1}};
  for (const auto& [code, name] :
       room.classes ? class_names_in(room.classes->parent_path()) : s3dis_classes())
    codes[lower_case(name)] = static_cast<double>(code);
  RoomObjects objects;
  for (const Path& path : room.extra_files) {
    const std::string stem = lower_case(path.stem().string());
    const std::string name = stem.substr(0, stem.rfind('_'));
    if (!codes.contains(name) && name != "stairs")
      notes.push_back(fmt::format(
          "{} is not a class of S3DIS or of classes.txt, so it counts as clutter", excerpt(name)));
    objects.emplace_back(path, codes.emplace(name, codes["clutter"]).first->second);
  }
  return objects;
}

/// Returns the number of rows that it skips, as the download has a few with stray bytes.
int64_t for_each_point(const RoomObjects& objects, const io::Table::Visitor& visit) {
  int64_t damaged = 0;
  io::Splitter splitter(io::kWhitespace);
  for (const auto& [object, code] : objects) {
    const MappedFile file(object);
    std::array<double, 7> values{};
    values.back() = code;
    for (io::Lines lines(file.bytes()); lines.next();) {
      const auto& cells = splitter.split(lines.line());
      bool is_valid = cells.size() == 6;
      for (size_t i = 0; is_valid && i < 6; ++i) {
        const std::optional<double> value = io::parse_number(cells[i]);
        is_valid = value.has_value();
        values.at(i) = value.value_or(0);
      }
      if (is_valid) visit({values});
      damaged += is_valid ? 0 : 1;
    }
  }
  return damaged;
}

io::Table read_room(const FileRecord& room, const io::FieldOptions& /*options*/) {
  io::Table table{{{"x"}, {"y"}, {"z"}, {"red"}, {"green"}, {"blue"}, {"label", at::kInt}}};
  const RoomObjects objects = room_objects(room, table.notes);
  const int64_t damaged = for_each_point(objects, [&](const io::Row&) { ++table.rows; });
  if (damaged >= table.rows) throw Error("its annotations are not rows of six numbers");
  if (damaged > 0)
    table.notes.push_back(fmt::format("left out {} rows that are not six numbers", damaged));
  table.for_each = [objects](const io::Table::Visitor& visit) { for_each_point(objects, visit); };
  return table;
}

/// Some copies of the download have duplicates such as "wall_3 (1).txt".
bool is_duplicate_object(const Path& object) {
  const std::string stem = object.stem().string();
  return stem.ends_with(" (1)") &&
         exists(object.parent_path() / (stem.substr(0, stem.size() - 4) + ".txt"));
}

}  // namespace

ClassNames s3dis_classes() {
  return numbered({"ceiling", "floor", "wall", "beam", "column", "window", "door", "table", "chair",
                   "sofa", "bookcase", "board", "clutter"});
}

Split s3dis_split(const std::string& area, Split folder_split) {
  if (folder_split != Split::kNone) return folder_split;
  return area == "Area_5" ? Split::kTest : Split::kTrain;
}

DatasetIndex list_s3dis(const Download& download) {
  DatasetIndex index{
      .layout = "S3DIS", .kind = DatasetIndex::Kind::kScenes, .classes = s3dis_classes()};
  for (const FileRecord& object : glob_files(download, "Area_*/*/Annotations/*.txt")) {
    if (!is_within(ancestor(object.path, 2), download.source) || is_duplicate_object(object.path))
      continue;
    const Path room = object.path.parent_path().parent_path();
    if (index.entries.empty() || index.entries.back().path != room) {
      const std::string area = ancestor_name(object.path, 3);
      index.entries.push_back({.path = room,
                               .split = s3dis_split(area, object.split),
                               .name = area + "/" + ancestor_name(object.path, 2),
                               .read_table = read_room});
    }
    index.entries.back().extra_files.push_back(object.path);
  }
  return index;
}

}  // namespace pointveil::data
