input: { voxel: 0, features: local, margin: 64, points: 1500, elastic: 0, field_dropout: 0.3 }
encoder: { name: sparse-unet, widths: [8, 16, 16], blocks: 1 }
task: { name: segment, queries: 1000, merge: [16], point_features: true }
train: { batch: 2, rate: 0.02, stop_at: 1 }
