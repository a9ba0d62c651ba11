#pragma once

#include "pointveil/core/random.h"
#include "pointveil/data/detection/frame.h"
#include "pointveil/transforms/frame.h"

namespace pointveil::data {

/// A frame that a detector learns from.
struct TrainingFrame {
  Frame frame;
  std::vector<int64_t> classes;  ///< each object's row of the detector's, or -1 for background
  Bounds bounds;
};

/// Training scenes for a detector: whole frames, or windows of those that are larger, with objects
/// of other frames pasted in.
class FrameCrops {
 public:
  FrameCrops(std::vector<TrainingFrame> frames, int64_t classes, transforms::FrameInput input,
             Monitor& monitor);

  /// One for each frame, or as many as there are windows in it that its objects could fill.
  int64_t size() const { return std::ssize(frame_of_item_); }

  /// As `Detector` takes it. Safe on any thread.
  PointCloud draw(int64_t item, Random& random) const;

 private:
  /// An object to paste, where it stood.
  struct PasteObject {
    Box box;
    DiskVector<float> rows;  ///< each point's offset from the centre, its attributes and its echo
  };

  void take_cuttings(Monitor& monitor);
  Area draw_window(const TrainingFrame& source, Random& random) const;
  std::vector<PointCloud> draw_cuttings(const PointCloud& scene, const Area& window,
                                        Random& random) const;

  std::vector<TrainingFrame> frames_;
  transforms::FrameInput input_;
  std::vector<size_t> frame_of_item_;
  std::vector<std::vector<PasteObject>> cuttings_;  ///< of each class
};

}  // namespace pointveil::data
