#pragma once

#include "pointveil/core/random.h"
#include "pointveil/data/detection/frame.h"
#include "pointveil/transforms/frame.h"

namespace pointveil::data {

/// A frame that a detector is trained on.
struct TrainingFrame {
  Frame frame;
  std::vector<int64_t> classes;  ///< Each object's class index, or -1 for background.
  Bounds bounds;
};

/// Samples training scenes for a detector: whole frames, or windows of larger ones, with objects of
/// other frames pasted in (ground-truth sampling).
class FrameCrops {
 public:
  FrameCrops(std::vector<TrainingFrame> frames, int64_t classes, transforms::FrameInput input,
             Monitor& monitor);

  /// The scenes in an epoch. A frame gives one for each window that fits in it, but no more than it
  /// has objects, and at least one.
  int64_t size() const { return std::ssize(frame_of_item_); }

  /// Returns a random scene with its boxes, as `Detector` takes it. It is thread-safe.
  PointCloud draw(int64_t item, Random& random) const;

 private:
  /// An object to paste, at its original position.
  struct PasteObject {
    Box box;
    DiskVector<float> rows;  ///< Each point's offset from the centre, attributes and echo.
  };

  void collect_paste_objects(Monitor& monitor);
  Area sample_window(const TrainingFrame& source, Random& random) const;
  std::vector<PointCloud> sample_paste_objects(const PointCloud& scene, const Area& window,
                                               Random& random) const;

  std::vector<TrainingFrame> frames_;
  transforms::FrameInput input_;
  double side_ = static_cast<double>(input_.window) * input_.voxel;  ///< of a window, in metres
  std::vector<size_t> frame_of_item_;
  std::vector<std::vector<PasteObject>> paste_objects_;  ///< They are grouped by class.
};

}  // namespace pointveil::data
