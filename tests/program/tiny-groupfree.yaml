input: { voxel: 0, span: 4, features: local, window: 32, margin: 6, turn: 180 }
encoder: { name: sparse-unet, widths: [8, 16, 16], blocks: 1 }
task: { name: groupfree, keypoints: 96, merge: [32], proposals: 24, layers: 1, heads: 2, feed_forward: 32, dropout: 0, objectness: 0.4 }
train: { length: 250, unit: steps, batch: 2, rate: 0.01, stop_at: 1, clip: 10 }
