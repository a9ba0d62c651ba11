# Pre-training on your shapes: a small Point-UMAE, minutes on two cores for any amount of data.
input:
  points: 1024
encoder:
  name: point-umae
  patches: [64, 32, 16]
  neighbours: [32, 4, 4]
  widths: [96, 128, 192]
  embedding: [32, 64, 128]
  heads: 4
  depth: 1
  drop_path: 0
  paper_init: false
task:
  name: reconstruction
  mask_ratio: 0.75
  decoder_depth: 2
  drop_path: 0
train:
  length: 4000
  unit: steps
  batch: 32
  rate: 0.001
  stop_at: 1
  warmup: 0.05
