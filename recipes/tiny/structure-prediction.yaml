# The task structure-prediction at a size for the conformance test.
input: { voxel: 1, features: local }
encoder: { name: hypercolumn-unet, widths: [8, 12, 16], depths: [1, 1, 1] }
task: { name: structure-prediction, cube: 4, keypoints: 30, width: 16, radius: 5 }
train: { length: 4, unit: steps, batch: 2, rate: 0.002, optimiser: muon }
