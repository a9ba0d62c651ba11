# Point-UMAE's few-shot episodes of ModelNet40: 150 epochs each.
like: modelnet40
train:
  length: 150
  warmup: 0.0666666666666667 # 10 epochs
