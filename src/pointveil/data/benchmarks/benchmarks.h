#pragma once

#include <span>

#include "pointveil/data/index/dataset_index.h"

// Benchmarks in the layouts in which they are downloaded. Each is recognised by the names of its
// files and their folders, so the user may also name a folder around it, a part of it or one file.

namespace pointveil::data {

/// The path that the user named, and all the files in it.
struct Download {
  const Path& source;
  std::span<const FileRecord> files;
  const ReadOptions& reading;
};

/// Returns the benchmark's index, without entries if there is none. Throws if there are several.
DatasetIndex recognise_benchmark(const Download& download);

/// Marks the index of a plain folder as ModelNet's, if all its files are named as those meshes are.
void recognise_modelnet_meshes(DatasetIndex& index);

inline constexpr std::string_view kEpisodesLayout = "ModelNet few-shot";

/// Returns the `FileRecord::name` of one of the published few-shot episodes.
std::string episode_name(int64_t ways, int64_t shots, int64_t number);

}  // namespace pointveil::data
