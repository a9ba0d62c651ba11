#include "pointveil/data/layouts/layouts.h"

#include <regex>
#include <set>

#include "pointveil/data/folders.h"
#include "pointveil/io/formats.h"

namespace pointveil::data {
namespace {

/// Files of points that are neither read nor known to come with a benchmark are the user's own.
void note_others(const Download& download, Listing& listing) {
  static const std::regex theirs(
      R"(.*\.(txt|tsv|bin)|scene\d.*|.*objectdataset.*|.*_(bbox|votes|global)\.np[yz])");
  std::set<std::string> used;
  for (const Entry& entry : listing.entries) used.insert(entry.path.native());
  for (const Entry& file : download.files) {
    const Path& path = file.path;
    if (io::is_supported(path) && !used.contains(path.native()) &&
        !used.contains(path.parent_path().native()) &&
        !std::regex_match(path.filename().string(), theirs)) {
      listing.others.push_back(path);
    }
  }
}

}  // namespace

std::optional<Listing> recognise_benchmark(const Download& download) {
  std::optional<Listing> found;
  for (const auto list :
       {list_shapenet55, list_shapenet_part, list_modelnet_text, list_modelnet_hdf5,
        list_modelnet_episodes, list_scanobjectnn, list_scannet, list_scannet_of_votenet,
        list_s3dis, list_pointcept, list_semantic_kitti, list_kitti, list_sunrgbd, list_waymo}) {
    Listing listing = list(download);
    if (listing.entries.empty()) continue;
    if (found) {
      throw UsageError("{} holds {} (such as {}) and {} (such as {}): name the folder of one",
                       download.source.string(), found->layout, found->entries[0].path.string(),
                       listing.layout, listing.entries[0].path.string());
    }
    found = std::move(listing);
  }
  if (!found) return std::nullopt;

  note_others(download, *found);
  const auto own = found->kind == Listing::Kind::kScenes && is_directory(download.source)
                       ? find_in(download.source, "classes.txt")
                       : std::nullopt;
  if (!own) return found;
  found->classes.clear();
  for (Entry& entry : found->entries) entry.classes = own;
  return found;
}

}  // namespace pointveil::data
