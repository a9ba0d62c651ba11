# Semantic segmentation of your scans: a U-Net with hypercolumn features, minutes on two cores.
like: segment-small
input:
  room_size: 20
encoder:
  name: hypercolumn-unet
task:
  queries: 2000
  merge: [96]
train:
  length: 30
  unit: epochs
  least_steps: 3200
  most_steps: 8000
  optimiser: muon
  pretrained_rate: 0.5
  adaptation_rate: 0.2
  adaptation_steps: 400
