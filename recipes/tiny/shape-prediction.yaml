# The task shape-prediction at a size for the conformance test.
input: { voxel: 1, features: local }
encoder:
  name: eq-net
  widths: [8, 8, 12, 16]
  blocks: 1
  query_width: 12
  heads: 4
  feed_forward: 16
  dropout: 0.3
  position_range: 8
  neighbours: 6
  rounds: 2
task:
  name: shape-prediction
  cube: 4
  keypoints: 100
  blocks: 2
  neighbours: 6
  width: 12
  heads: 2
  feed_forward: 8
  dropout: 0.3
train: { length: 4, unit: steps, batch: 2, rate: 0.002 }
