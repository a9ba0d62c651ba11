# Pre-training with Point-UMAE as published: 300 epochs of ShapeNet55.
input:
  points: 2048
encoder:
  name: point-umae
  patches: [128, 64, 32]
  neighbours: [32, 8, 4]
  widths: [384, 576, 768]
  embedding: [128, 256, 512]
  heads: 6
  depth: 2
  drop_path: 0.1
task:
  name: reconstruction
  mask_ratio: 0.75
  decoder_depth: 2
  drop_path: 0.1
train:
  length: 300
  unit: epochs
  batch: 256
  rate: 0.001
  stop_at: 0.75 # the cosine schedule spans 400 epochs, and training stops after 300
  warmup: 0.025 # 10 of those 400 epochs
