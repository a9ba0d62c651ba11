# The baseline Point-MAE's classification of ModelNet40.
like: modelnet40
encoder:
  name: point-mae
task:
  smoothing: 0
