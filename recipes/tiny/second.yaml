# The task second at a size for the conformance test.
input: { voxel: 1, features: local, span: 4 }
encoder: { name: sparse-unet, widths: [8, 12, 16], blocks: 1 }
task: { name: second, cell: 2, merge: [8], widths: [8, 8], depth: 2, up_width: 4, least_score: 0 }
train: { length: 4, unit: steps, batch: 2, rate: 0.002 }
