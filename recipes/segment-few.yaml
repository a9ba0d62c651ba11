# Like segment-small, with a short schedule for a few hundred labelled points.
input:
  voxel: 0 # follows the point spacing
  features: local
  margin: 64
  points: 6000
  balance: 0.3
  jitter: 0.03 # heights define classes such as low and medium vegetation, so they are hardly bent
  elastic: 0
  colour_shift: 0.1
  field_dropout: 0.2
encoder:
  name: sparse-unet
  widths: [16, 32, 48, 64, 64]
  blocks: 1
task:
  name: segment
  queries: 1000
  merge: [32]
  point_features: true
train:
  length: 200
  unit: steps
  batch: 4
  rate: 0.008
  stop_at: 1
  warmup: 0.05
  weight_decay: 0.05
