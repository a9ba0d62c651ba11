#pragma once

#include <string>
#include <vector>

#include "pointveil/inference/tiling.h"
#include "pointveil/run/checkpoint.h"

namespace pointveil {

/// A saved model of scenes, as it is run on scans of any size.
struct SceneModel {
  SceneModel(SavedModel model, const inference::Tiling& tiling);

  /// Takes the names that some data gives to codes, except for the model's own classes.
  void adopt(const data::ClassNames& names);

  /// Merges and renames the classes that it predicts. `label_map` then has the new codes.
  void map_classes(const data::CodeMap& map);

  /// The codes of `--classes`, which must be among the model's; all of those if it is empty.
  std::vector<int64_t> codes_to_score(const std::vector<std::string>& wanted) const;

  /// `scans` were surveyed from `sources`, which are read again when their points are needed. The
  /// model and `monitor` must outlive the mosaic.
  inference::Mosaic mosaic_of(std::vector<data::Scan> scans, std::vector<data::ScanSource> sources,
                              const data::ReadOptions& reading, const Monitor& monitor) const;

  /// Whether a point with this code is labelled anew: it has no label, or one of the model's.
  bool may_label(int64_t code, const io::ScanFile::Facts& file) const {
    return label_map.row_of(code) >= 0 ||
           label_map.meaning_of(code, file) == data::Meaning::kUnlabelled;
  }

  /// Takes some points' places in their file (int64 [N], rising), and their features [N, width].
  using FeatureSink = std::function<void(const Tensor&, const Tensor&)>;
  /// Gives `sink` each usable point of `scene.own` once. `advance` is as for
  /// `TiledInference::label`.
  void describe(const inference::SceneContext& scene, const FeatureSink& sink,
                const std::function<void(int64_t)>& advance) const;
  /// Refuses an encoder that cannot.
  void check_describes_points() const;

  /// As `check_scan`: it refuses a scan that it cannot handle, and returns warnings.
  std::vector<std::string> check(const data::Scan& scan, const data::ReadOptions& reading) const;

  SavedModel saved;
  inference::TiledInference labeller;
  data::LabelMap label_map;
  data::CodeMap merged;  ///< from the codes that it was trained with to those of `label_map`
};

}  // namespace pointveil
