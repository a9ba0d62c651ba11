# Point-UMAE's pre-training on any rooms, for 3detr-small: minutes on two cores.
like: 3detr-small
input:
  points: 20000 # of which the encoder takes 8,000
task:
  name: scene-reconstruction
  mask_ratio: 0.75
  decoder_depth: 1
  drop_path: 0
train:
  length: 2000
  batch: 8
  rate: 0.002
