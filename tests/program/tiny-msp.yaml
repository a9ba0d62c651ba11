input: { voxel: 0, features: local, margin: 64, points: 1500, elastic: 0, field_dropout: 0.3 }
encoder: { name: sparse-unet, widths: [8, 16, 16], blocks: 1 }
task:
  name: shape-prediction
  cube: 4
  radius: 3
  keypoints: 400
  echo: 1
  blocks: 1
  neighbours: 8
  width: 24
  heads: 2
  feed_forward: 24
  position_range: 16
train: { batch: 2, rate: 0.01, stop_at: 1 }
