# Pre-training with the baseline, Point-MAE, as published: 300 epochs of ShapeNet55.
input:
  points: 1024
encoder:
  name: point-mae
task:
  name: reconstruction
  mask_ratio: 0.6
  decoder_depth: 4
train:
  length: 300
  unit: epochs
  batch: 128
  warmup: 0.0333333333333333 # 10 epochs
  stop_at: 1
