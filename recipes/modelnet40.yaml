# Classification of ModelNet40, as in the Point-UMAE paper: 1,024 points, 300 epochs.
input:
  points: 1024
  farthest: true
encoder:
  name: point-umae
  patches: [64, 32, 16]
task:
  name: classify
  smoothing: 0.3
train:
  length: 300
  unit: epochs
  batch: 32
  rate: 0.0005
  warmup: 0.0333333333333333 # 10 epochs
  stop_at: 1
  clip: 10
