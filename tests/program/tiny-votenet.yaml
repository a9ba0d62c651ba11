input: { voxel: 0, span: 4, features: local, window: 32, margin: 6, turn: 180 }
encoder: { name: sparse-unet, widths: [8, 16, 16], blocks: 1 }
task: { name: votenet, keypoints: 96, merge: [32], proposals: 64, width: 32, cluster: 4, test_proposals: 96, hints: 1, context: 1, near: 0.4, axis: true }
train: { length: 250, unit: steps, batch: 2, rate: 0.01, stop_at: 1, clip: 10 }
