# The task segment at a size for the conformance test.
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
task: { name: segment, merge: [16], heights: 1 }
train: { length: 4, unit: steps, batch: 2, rate: 0.002 }
