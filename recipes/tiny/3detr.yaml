# The task 3detr at a size for the conformance test.
input: { voxel: 1, features: local, span: 4 }
encoder: { name: sparse-unet, widths: [8, 12, 16], blocks: 1 }
task:
  name: 3detr
  keypoints: 64
  proposals: 16
  merge: [8]
  auxiliary_width: 8
  least_score: 0
  layers: 2
  heads: 2
  feed_forward: 8
  dropout: 0.3
  head_dropout: 0.3
train: { length: 4, unit: steps, batch: 2, rate: 0.002 }
