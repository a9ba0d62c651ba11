# Classification of ModelNet40 with the baseline, Point-MAE.
like: modelnet40
encoder:
  name: point-mae
task:
  smoothing: 0
