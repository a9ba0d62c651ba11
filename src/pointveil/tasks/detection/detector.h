#pragma once

#include "pointveil/core/settings.h"
#include "pointveil/tasks/detection/detections.h"
#include "pointveil/tasks/task.h"
#include "pointveil/transforms/frame.h"

namespace pointveil {

/// What every head of the task `detect` is told. Empty lists are filled from the training data.
struct DetectorOptions {
  std::vector<int64_t> classes;  ///< the user's codes
  std::vector<double> sizes;     ///< each class's typical length, width and height, in metres
  double overlap = 0.25;         ///< the IoU above which a box suppresses a less sure one
  double least_score = 0.05;

  /// Unless it is 0, the head is also told which bins of the ball of so many units around each of
  /// its places hold a point. A small encoder takes long to learn which way an object faces.
  double context = 0;

  void declare(Settings& settings);
};

/// Finds objects in a scene. Heads count lengths in the units of `FrameInput`.
///
/// A training scene is in metres and has boxes, perhaps none.
/// The batch gets them as "boxes" and "box_classes".
class Detector : public Task {
 public:
  Detector(const EncoderMaker& make_encoder, DetectorOptions options, transforms::FrameInput input);

  void prepare(Sample& sample, Random& random) const final;
  std::vector<Picture> illustrate(const Batch& batch) final;

  /// `scene` is in metres. So are the boxes, in float64 and with its origin added.
  Detections detect(const PointCloud& scene) const;

  /// Without the boxes that surer ones overlap, by falling score.
  virtual Detections without_repeats(const Detections& found) const = 0;

  const transforms::FrameInput& input() const { return input_; }
  int64_t class_count() const { return std::ssize(options_.classes); }

 protected:
  /// Adds the head's own input to the sample, and its targets.
  virtual void prepare_head(Sample& sample, const transforms::Framed& scene) const = 0;

  /// Each scene's boxes, without repeats. "points" has their points.
  virtual std::vector<Detections> find(const Batch& batch) const = 0;

  /// Adds the places, [Q, 3] in voxels, that `surroundings` will tell of.
  void ask_about(Sample& sample, const Tensor& places) const;

  /// The encoder's answer at those places, with their context: [all Q, surroundings_width].
  QueryFeatures surroundings(const Batch& batch) const;
  int64_t surroundings_width() const;

  /// [classes, 3], in units.
  const Tensor& templates() const { return templates_; }

 private:
  void fill(Sample& sample, const transforms::Framed& scene, Random& random) const;

  DetectorOptions options_;
  transforms::FrameInput input_;
  Tensor templates_;
};

/// The rows of the packed tensor `name` that are sample i's.
Tensor rows_of_sample(const Batch& batch, const std::string& name, int64_t i);

}  // namespace pointveil
