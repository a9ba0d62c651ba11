#include <regex>

#include "pointveil/data/benchmarks/common.h"

namespace pointveil::data {
namespace {

/// Collects the point cloud files that the layout neither reads nor is known to ship with.
void collect_ignored_files(const Download& download, DatasetIndex& index) {
  static const std::regex shipped(
      R"(.*\.(txt|tsv|bin)|scene\d.*|.*objectdataset.*|.*_(bbox|votes|global)\.np[yz])");
  std::set<std::string> used;
  for (const FileRecord& entry : index.entries) used.insert(entry.path.native());
  for (const FileRecord& file : download.files) {
    const Path& path = file.path;
    if (io::is_supported(path) && !used.contains(path.native()) &&
        !used.contains(path.parent_path().native()) &&
        !std::regex_match(path.filename().string(), shipped))
      index.ignored_files.push_back(path);
  }
}

}  // namespace

DatasetIndex recognise_benchmark(const Download& download) {
  DatasetIndex match;
  for (const auto list :
       {list_shapenet55, list_shapenet_part, list_modelnet_text, list_modelnet_hdf5,
        list_modelnet_episodes, list_scanobjectnn, list_scannet, list_scannet_of_votenet,
        list_s3dis, list_pointcept, list_semantic_kitti, list_kitti, list_sunrgbd, list_waymo}) {
    DatasetIndex index = list(download);
    if (index.entries.empty()) continue;
    if (!match.entries.empty())
      throw UsageError("{} holds {} (such as {}) and {} (such as {}): name the folder of one",
                       download.source.string(), match.layout, match.entries[0].path.string(),
                       index.layout, index.entries[0].path.string());
    match = std::move(index);
  }
  if (match.entries.empty()) return match;

  collect_ignored_files(download, match);
  const bool has_shapes = match.kind == DatasetIndex::Kind::kShapes;
  const auto user_classes = !has_shapes && is_directory(download.source)
                                ? find_child(download.source, "classes.txt")
                                : std::nullopt;
  if (user_classes) match.classes.clear();
  for (FileRecord& entry : match.entries) {
    entry.classes = user_classes;
    entry.y_up = has_shapes;  // every one of these shape benchmarks has y up
  }
  return match;
}

}  // namespace pointveil::data
