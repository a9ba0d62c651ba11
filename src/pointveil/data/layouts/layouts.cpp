#include "pointveil/data/layouts/layouts.h"

#include <set>

#include "pointveil/io/formats.h"

namespace pointveil::data {

std::optional<Listing> recognise_benchmark(const Download& download) {
  std::optional<Listing> found;
  for (const auto list :
       {list_shapenet55, list_shapenet_part, list_modelnet_text, list_modelnet_hdf5,
        list_modelnet_episodes, list_scanobjectnn, list_scannet, list_scannet_of_votenet,
        list_s3dis, list_pointcept, list_semantic_kitti, list_kitti, list_sunrgbd}) {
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

  // No benchmark has these, so they are the user's own.
  const std::set<std::string> foreign{".las", ".laz", ".e57", ".pcd", ".ptx", ".stl"};
  for (const Entry& file : download.files) {
    if (foreign.contains(io::extension_of(file.path))) found->others.push_back(file.path);
  }
  return found;
}

}  // namespace pointveil::data
