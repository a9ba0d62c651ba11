# Segmentation of any scans with the MSP paper's model and schedule: EQ-Net, 200 epochs.
input:
  voxel: 0 # follows the point spacing
  features: paper
encoder:
  name: eq-net # or sparse-unet, the paper's baseline
task:
  name: segment
train:
  length: 200
  unit: epochs
  least_steps: 5000 # for a share of the scenes
  batch: 8
  rate: 0.001
  lowest_rate: 1.0e-9
  one_cycle: true
  warmup: 0.3
  stop_at: 1
  weight_decay: 0.1
  decay_all: true
