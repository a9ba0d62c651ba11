# The task votenet at a size for the conformance test.
input: { voxel: 1, features: local, span: 4 }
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
  name: votenet
  keypoints: 64
  proposals: 16
  merge: [8]
  auxiliary_width: 8
  least_score: 0
  test_proposals: 16
  width: 16
train: { length: 4, unit: steps, batch: 2, rate: 0.002 }
