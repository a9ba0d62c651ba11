# Point-UMAE's pre-training for 3DETR: 300 epochs of ScanNet.
input:
  voxel: 0.02
  features: paper
  colour: false
  window: 2048
  points: 1000000 # of which the encoder takes 40,000
  flip: xy
  turn: 5
encoder:
  name: scene-umae
task:
  name: scene-reconstruction
  mask_ratio: 0.75
  decoder_depth: 2
  drop_path: 0
train:
  length: 300
  unit: epochs
  batch: 16
  rate: 0.0005
  warmup: 0.01
  stop_at: 1
  clip: 10
