# Pre-training for 3detr-scannet, as in the Point-UMAE paper: 300 epochs of ScanNet.
input:
  voxel: 0.02
  features: paper
  colour: false
  window: 2048
  points: 1000000 # the most points in a crop, of which the encoder samples 40,000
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
