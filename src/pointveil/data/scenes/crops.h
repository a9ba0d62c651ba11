#pragma once

#include <vector>

#include "pointveil/core/random.h"
#include "pointveil/data/scenes/training_labels.h"
#include "pointveil/transforms/scene.h"

namespace pointveil::data {

/// Training crops of labelled scans. Each is centred on a labelled point, so a few patches in a
/// large tile are enough.
class Crops {
 public:
  Crops(const std::vector<Scan>& scans, TrainingLabels labels, transforms::SceneInput input);

  /// The points of each class that training sees.
  const std::vector<int64_t>& labelled() const { return labelled_; }

  /// As many as cover the labelled points once, and at least one for each scan that has any.
  int64_t size() const { return std::ssize(scan_of_item_); }

  /// In metres, with the fields "attributes", "label" and "weight". Safe on any thread.
  PointCloud draw(int64_t item, Random& random) const;

 private:
  /// A class's labelled points in one scan.
  struct Centres {
    int64_t count = 0;
    DiskVector<uint32_t> some;  ///< places in the store, drawn evenly
  };

  struct Labelled {
    size_t number;
    Scan scan;
    std::vector<Centres> classes;
  };

  void find_centres(Labelled& source) const;
  const io::ScanPoint& draw_centre(const Labelled& source, Random& random) const;

  TrainingLabels labels_;
  transforms::SceneInput input_;
  std::vector<Labelled> sources_;
  std::vector<int64_t> labelled_;
  std::vector<size_t> scan_of_item_;
  std::vector<float> weights_;  ///< of each class; their mean over the labelled points is 1
};

}  // namespace pointveil::data
