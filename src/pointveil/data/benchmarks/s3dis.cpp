// S3DIS, raw: a room is the text files of its objects.

#include "pointveil/core/text.h"
#include "pointveil/data/benchmarks/common.h"
#include "pointveil/io/text/cells.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::data {
namespace {

/// Each object's file, and its class.
using Objects = std::vector<std::pair<Path, double>>;

/// Any other name, such as "stairs", is clutter. Where there is no such class, it is unlabelled.
Objects objects_of(const FileRecord& room, std::vector<std::string>& notes) {
  std::map<std::string, double> codes{{"clutter", -1}};
  for (const auto& [code, name] :
       room.classes ? class_names_in(room.classes->parent_path()) : s3dis_classes())
    codes[lower_case(name)] = static_cast<double>(code);
  Objects objects;
  for (const Path& path : room.more) {
    const std::string stem = lower_case(path.stem().string());
    const std::string name = stem.substr(0, stem.rfind('_'));
    if (!codes.contains(name) && name != "stairs")
      notes.push_back(fmt::format(
          "{} is no class of S3DIS or of classes.txt, so it counts as clutter", excerpt(name)));
    objects.emplace_back(path, codes.emplace(name, codes["clutter"]).first->second);
  }
  return objects;
}

/// The download has a few rows with stray bytes. Returns how many could not be read.
int64_t for_each_point(const Objects& objects, const io::Table::Visitor& visit) {
  int64_t damaged = 0;
  io::Splitter splitter(io::kBlanks);
  for (const auto& [object, code] : objects) {
    const MappedFile file(object);
    std::array<double, 7> values{};
    values.back() = code;
    for (io::Lines lines(file.bytes()); lines.next();) {
      const auto& cells = splitter.split(lines.line());
      bool is_whole = cells.size() == 6;
      for (size_t i = 0; is_whole && i < 6; ++i) {
        const std::optional<double> value = io::parse_number(cells[i]);
        is_whole = value.has_value();
        values.at(i) = value.value_or(0);
      }
      is_whole ? visit({values}) : void(++damaged);
    }
  }
  return damaged;
}

io::Table read_room(const FileRecord& room, const io::FieldOptions& /*choice*/) {
  io::Table table{{{"x"}, {"y"}, {"z"}, {"red"}, {"green"}, {"blue"}, {"label", at::kInt}}};
  const Objects objects = objects_of(room, table.notes);
  const int64_t damaged = for_each_point(objects, [&](const io::Row&) { ++table.rows; });
  if (damaged >= table.rows) throw Error("its annotations are not rows of six numbers");
  if (damaged > 0)
    table.notes.push_back(fmt::format("left out {} rows that are not six numbers", damaged));
  table.for_each = [objects](const io::Table::Visitor& visit) { for_each_point(objects, visit); };
  return table;
}

/// Such as "wall_3 (1).txt", which some copies of the download have.
bool is_second_copy(const Path& object) {
  const std::string stem = object.stem().string();
  return stem.ends_with(" (1)") &&
         exists(object.parent_path() / (stem.substr(0, stem.size() - 4) + ".txt"));
}

}  // namespace

ClassNames s3dis_classes() {
  return counted({"ceiling", "floor", "wall", "beam", "column", "window", "door", "table", "chair",
                  "sofa", "bookcase", "board", "clutter"});
}

Split s3dis_split(const std::string& area, Split own) {
  if (own != Split::kNone) return own;
  return area == "Area_5" ? Split::kTest : Split::kTrain;
}

DatasetIndex list_s3dis(const Download& download) {
  DatasetIndex index{
      .layout = "S3DIS", .kind = DatasetIndex::Kind::kScenes, .classes = s3dis_classes()};
  const auto is_object = [&](const Path& path) {
    return name_above(path) == "Annotations" && name_above(path, 3).starts_with("Area_") &&
           is_within(above(path, 2), download.source) && !is_second_copy(path);
  };
  for (const FileRecord& object : files_where(download, ".txt", is_object)) {
    const Path room = object.path.parent_path().parent_path();
    if (index.entries.empty() || index.entries.back().path != room) {
      const std::string area = name_above(object.path, 3);
      index.entries.push_back({.path = room,
                               .split = s3dis_split(area, object.split),
                               .name = area + "/" + name_above(object.path, 2),
                               .read_table = read_room});
    }
    index.entries.back().more.push_back(object.path);
  }
  return index;
}

}  // namespace pointveil::data
