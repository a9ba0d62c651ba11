#pragma once

#include <span>

#include "pointveil/data/index/dataset_index.h"

// Benchmarks as they are downloaded. Each is known by the names of its files and of the folders
// above them, so a folder that wraps it, a part of it and one of its files are known too.

namespace pointveil::data {

/// What the user named, and all the files in it.
struct Download {
  const Path& source;
  std::span<const FileRecord> files;
  const ReadOptions& reading;
};

/// Nothing for a plain folder. An error if it holds several benchmarks.
std::optional<DatasetIndex> recognise_benchmark(const Download& download);

/// ModelNet's meshes are a plain folder, of which a little more is known.
void recognise_modelnet_meshes(DatasetIndex& index);

// Each gives a listing without entries if the download is not its own.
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

inline constexpr std::string_view kEpisodesLayout = "ModelNet few-shot";

/// The name that a listing gives to one of the published few-shot episodes.
std::string episode_name(int64_t ways, int64_t shots, int64_t number);

}  // namespace pointveil::data
