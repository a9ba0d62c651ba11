# Semantic segmentation of your scans: a small sparse U-Net, minutes on two cores.
input:
  voxel: 0 # chosen from the point spacing
  features: local
  margin: 64
  points: 11000
  balance: 0.3
  jitter: 0.03 # small, because height defines classes such as low and medium vegetation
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
  name: segment
  queries: 5000
  merge: [32]
  point_features: true
train:
  length: 4000
  unit: steps
  batch: 5
  rate: 0.008
  stop_at: 1
  warmup: 0.05
  weight_decay: 0.05
