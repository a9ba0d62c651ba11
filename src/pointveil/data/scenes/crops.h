#pragma once

#include <vector>

#include "pointveil/core/random.h"
#include "pointveil/data/scenes/training_labels.h"
#include "pointveil/transforms/scene.h"

namespace pointveil::data {

/// Samples training crops from scans. Each is centred on a labelled point, so a few labelled
/// patches in a large tile are enough.
class Crops {
 public:
  Crops(const std::vector<Scan>& scans, TrainingLabels labels, transforms::SceneInput input);

  /// The crops in an epoch: enough to cover the labelled points of each scan once.
  int64_t size() const { return std::ssize(scan_of_item_); }
  /// The number of cells of a few voxels that hold a label, counted for each class, up to 10,000.
  /// Labels within one cell tell a model little more than one of them does.
  int64_t labelled_places() const;

  /// Returns a random crop in metres, with the fields "attributes", "label" (int64 [N], -1 for
  /// none) and "weight" (float32 [N]). If the data has partial labels, their points have the label
  /// -1, and "excluded" (bool [N, classes]) marks the classes that they rule out. It is
  /// thread-safe.
  PointCloud draw(int64_t item, Random& random) const;

 private:
  /// A class's labelled points in one scan.
  struct Centres {
    int64_t count = 0;
    DiskVector<uint32_t> candidates;  ///< A reservoir sample of their indices in the store.
  };

  struct LabelledScan {
    size_t index;
    Scan scan;
    std::vector<Centres> classes;
  };

  void collect_centres(LabelledScan& source) const;
  const io::ScanPoint& sample_centre(const LabelledScan& source, Random& random) const;

  TrainingLabels labels_;
  transforms::SceneInput input_;
  std::vector<LabelledScan> sources_;
  std::vector<size_t> scan_of_item_;
  std::vector<float> weights_;  ///< Class weights, with a mean of 1 over the labelled points.
};

}  // namespace pointveil::data
