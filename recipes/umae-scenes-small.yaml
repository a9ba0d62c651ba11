# Pre-training on your rooms for 3detr-small: a small Point-UMAE, minutes on two cores.
like: 3detr-small
input:
  points: 20000 # the most points in a crop, of which the encoder samples 8,000
task:
  name: scene-reconstruction
  mask_ratio: 0.75
  decoder_depth: 1
  drop_path: 0
train:
  length: 2000
  batch: 8
  rate: 0.002
