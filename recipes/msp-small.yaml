# Pre-training on your scans: Masked Shape Prediction (MSP), minutes on two cores.
input:
  voxel: 0 # chosen from the point spacing; the lengths below are in voxels
  features: local
  margin: 64
  points: 8000
  jitter: 0.03
  elastic: 0
  colour_shift: 0.1
  field_dropout: 0.2
  slope: 0.7
  low_noise: 0.3
  min_density: 0.06
encoder:
  name: sparse-unet
  widths: [16, 32, 48, 64, 64]
  blocks: 1
task:
  name: shape-prediction
  cube: 5
  mask_ratio: 0.6
  keypoints: 2000
  radius: 4
  softening: 8
  echo: 1
  blocks: 2
  neighbours: 16
  width: 48
  heads: 4
  feed_forward: 96
  dropout: 0
  position_range: 24
train:
  length: 2400
  unit: steps
  batch: 3
  rate: 0.005
  stop_at: 1
  warmup: 0.05
  weight_decay: 0.05
