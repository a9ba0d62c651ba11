input: { voxel: 0, span: 4, features: local, window: 32, margin: 6, turn: 180 }
encoder:
  name: scene-umae
  radius: 3
  reach: 12
  patches: [64, 32]
  neighbours: [16, 4]
  widths: [32, 32]
  embedding: [16, 16]
  heads: 2
  depth: 1
  feed_forward: 32
  dropout: 0
  paper_init: false
task: { name: 3detr, keypoints: 64, merge: [32], proposals: 48, layers: 1, heads: 2, feed_forward: 32, dropout: 0, head_dropout: 0, reach: 1, seeded: true, context: 1, hints: 0.5, choices: 3, axis: true }
train: { length: 250, unit: steps, batch: 4, rate: 0.01, stop_at: 1, clip: 10 }
