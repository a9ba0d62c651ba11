# Few-shot classification of ModelNet40, as in the Point-UMAE paper: 150 epochs an episode.
like: modelnet40
train:
  length: 150
  warmup: 0.0666666666666667 # 10 epochs
