input: { voxel: 0, span: 4, features: local, window: 32, margin: 6, turn: 180, paste: [2] }
encoder: { name: sparse-unet, widths: [8, 16, 16], blocks: 1 }
task: { name: second, cell: 2, border: 1, merge: [16], widths: [16, 16], depth: 2, up_width: 8, norm_momentum: 0.1, overlap: 0.1 }
train: { length: 600, unit: steps, batch: 2, rate: 0.01, stop_at: 1, clip: 10 }
