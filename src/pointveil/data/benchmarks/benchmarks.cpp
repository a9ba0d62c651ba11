#include "pointveil/data/benchmarks/benchmarks.h"

#include <regex>
#include <set>

#include "pointveil/data/index/folders.h"
#include "pointveil/io/format.h"

namespace pointveil::data {
namespace {

/// Files of points that are neither read nor known to come with a benchmark are the user's own.
void note_others(const Download& download, DatasetIndex& index) {
  static const std::regex theirs(
      R"(.*\.(txt|tsv|bin)|scene\d.*|.*objectdataset.*|.*_(bbox|votes|global)\.np[yz])");
  std::set<std::string> used;
  for (const FileRecord& entry : index.entries) used.insert(entry.path.native());
  for (const FileRecord& file : download.files) {
    const Path& path = file.path;
    if (io::is_supported(path) && !used.contains(path.native()) &&
        !used.contains(path.parent_path().native()) &&
        !std::regex_match(path.filename().string(), theirs)) {
      index.others.push_back(path);
    }
  }
}

}  // namespace

std::optional<DatasetIndex> recognise_benchmark(const Download& download) {
  std::optional<DatasetIndex> found;
  for (const auto list :
       {list_shapenet55, list_shapenet_part, list_modelnet_text, list_modelnet_hdf5,
        list_modelnet_episodes, list_scanobjectnn, list_scannet, list_scannet_of_votenet,
        list_s3dis, list_pointcept, list_semantic_kitti, list_kitti, list_sunrgbd, list_waymo}) {
    DatasetIndex index = list(download);
    if (index.entries.empty()) continue;
    if (found) {
      throw UsageError("{} holds {} (such as {}) and {} (such as {}): name the folder of one",
                       download.source.string(), found->layout, found->entries[0].path.string(),
                       index.layout, index.entries[0].path.string());
    }
    found = std::move(index);
  }
  if (!found) return std::nullopt;

  note_others(download, *found);
  const auto own = found->kind == DatasetIndex::Kind::kScenes && is_directory(download.source)
                       ? find_in(download.source, "classes.txt")
                       : std::nullopt;
  if (!own) return found;
  found->classes.clear();
  for (FileRecord& entry : found->entries) entry.classes = own;
  return found;
}

}  // namespace pointveil::data
