like: classify-small
input: { points: 128 }
encoder:
  patches: [16, 8, 4]
  neighbours: [8, 3, 2]
  widths: [16, 24, 32]
  embedding: [8, 16, 24]
  heads: 2
task: { hidden: [32], dropout: 0.1 }
train: { batch: 12, rate: 0.005, length: 120 }
