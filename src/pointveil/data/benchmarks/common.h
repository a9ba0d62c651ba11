#pragma once

#include "pointveil/data/benchmarks/benchmarks.h"
#include "pointveil/data/index/folders.h"
#include "pointveil/data/index/split_lists.h"
#include "pointveil/io/format.h"

// The benchmarks' layouts, and the code that they share.

namespace pointveil::data {

// Each returns an index without entries if the download is not that benchmark.
DatasetIndex list_shapenet55(const Download& download);
DatasetIndex list_shapenet_part(const Download& download);
DatasetIndex list_modelnet_text(const Download& download);
DatasetIndex list_modelnet_hdf5(const Download& download);
DatasetIndex list_modelnet_episodes(const Download& download);
DatasetIndex list_scanobjectnn(const Download& download);
DatasetIndex list_scannet(const Download& download);
DatasetIndex list_scannet_of_votenet(const Download& download);
DatasetIndex list_s3dis(const Download& download);
DatasetIndex list_pointcept(const Download& download);
DatasetIndex list_semantic_kitti(const Download& download);
DatasetIndex list_kitti(const Download& download);
DatasetIndex list_sunrgbd(const Download& download);
DatasetIndex list_waymo(const Download& download);

/// Returns the files whose paths end in `pattern` and pass `filter`, each named by its stem. Each
/// part of the pattern may have one wildcard, as in "segment-*/*.npy".
std::vector<FileRecord> glob_files(const Download& download, const Path& pattern,
                                   const std::function<bool(const Path&)>& filter = {});

/// Returns an empty index for CAD models, which are in a canonical pose and of arbitrary scale.
inline DatasetIndex cad_index(std::string_view layout, const ClassNames& classes = {}) {
  return {.layout = std::string(layout),
          .kind = DatasetIndex::Kind::kShapes,
          .classes = classes,
          .orientation = "aligned",
          .has_sizes = false};
}

/// Reads an NPY array of boxes, [K, `columns`] with K >= 0, converting each row with `make`. An
/// error names the file.
std::vector<Object> objects_in(const Path& npy, int64_t columns,
                               const std::function<Object(std::span<const double>)>& make);

/// Returns ScanNet's twenty classes, by their NYU40 ids.
const ClassNames& scannet_classes();
ClassNames s3dis_classes();

/// Returns `folder_split` if the user's folders gave one. Otherwise area 5 is the test split.
Split s3dis_split(const std::string& area, Split folder_split);

/// Returns the folder "tasks" of ScanNet's download if it is near `scene`, or else an empty path.
Path scannet_tasks_near(const Path& scene);

}  // namespace pointveil::data
