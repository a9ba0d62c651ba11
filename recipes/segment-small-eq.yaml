# Semantic segmentation of your scans: segment-small with a small EQ-Net as its encoder.
input:
  voxel: 0
  features: local
  margin: 64
  points: 11000
  balance: 0.3
  jitter: 0.03
  elastic: 0
  colour_shift: 0.1
  field_dropout: 0.2
  slope: 0.7
  low_noise: 0.3
  min_density: 0.06
encoder:
  name: eq-net
  widths: [16, 32, 48, 64, 64]
  blocks: 1
  norm_momentum: 0.1
  query_width: 24
  heads: 4
  feed_forward: 48
  dropout: 0
  neighbours: 8
  rounds: 1
  position_range: 32
task:
  name: segment
  queries: 2500
  merge: [32]
  auxiliary: 0.3
  point_features: true
train:
  length: 4000
  unit: steps
  batch: 5
  rate: 0.005
  stop_at: 1
  warmup: 0.05
  weight_decay: 0.05
