# The task scene-reconstruction at a size for the conformance test.
input: { voxel: 1, features: local, span: 4 }
encoder:
  name: scene-umae
  radius: 6
  reach: 12
  patches: [16, 8]
  neighbours: [8, 3]
  widths: [16, 16]
  embedding: [8, 16]
  heads: 2
  depth: 1
  feed_forward: 16
  dropout: 0.3
task: { name: scene-reconstruction, mask_ratio: 0.5, decoder_depth: 1, drop_path: 0.3 }
train: { length: 4, unit: steps, batch: 2, rate: 0.002 }
