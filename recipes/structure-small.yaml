# Pre-training on your scans: masked structure prediction, minutes on two cores.
input:
  voxel: 0 # chosen from the point spacing; the lengths below are in voxels
  features: local
  margin: 64
  points: 11000
  jitter: 0.03
  elastic: 0
  colour_shift: 0.1
  field_dropout: 0.2
  slope: 0.7
  low_noise: 0.3
  min_density: 0.06
  room_size: 20
encoder:
  name: hypercolumn-unet
task:
  name: structure-prediction
train:
  length: 22
  unit: epochs
  least_steps: 1500
  most_steps: 5000
  batch: 4
  optimiser: muon
  rate: 0.005
  pretrained_rate: 0.5
  stop_at: 1
  warmup: 0.05
  weight_decay: 0.05
