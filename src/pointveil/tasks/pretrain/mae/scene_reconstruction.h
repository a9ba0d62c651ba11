#pragma once

#include "pointveil/tasks/pretrain/mae/reconstruction.h"
#include "pointveil/transforms/frame.h"

namespace pointveil {

/// Point-UMAE's masked reconstruction on crops of scans, which are augmented as for a detector.
class SceneReconstruction : public Reconstruction {
 public:
  SceneReconstruction(const EncoderMaker& make_encoder, ReconstructionOptions options,
                      transforms::FrameInput input)
      : Reconstruction(make_encoder(), std::move(options)), input_(std::move(input)) {}

  void prepare(Sample& sample, Random& random) const override {
    sample.cloud = input_.augment(sample.cloud, random).cloud;
    Reconstruction::prepare(sample, random);
  }

  std::vector<Picture> explain(const PointCloud& cloud, Random& random) override {
    return Reconstruction::explain(input_.without_augmentation(cloud).cloud, random);
  }

 private:
  transforms::FrameInput input_;
};

}  // namespace pointveil
