# The task point-contrast at a size for the conformance test.
input: { voxel: 1, features: local }
encoder: { name: sparse-unet, widths: [8, 12, 16], blocks: 1 }
task: { name: point-contrast, pairs: 40 }
train: { length: 4, unit: steps, batch: 2, rate: 0.002 }
