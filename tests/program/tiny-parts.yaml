like: parts-small
input: { points: 128 }
encoder:
  patches: [16, 8, 4]
  neighbours: [8, 3, 2]
  widths: [16, 24, 32]
  embedding: [8, 16, 24]
  heads: 2
task: { point_widths: [32], hidden: [32], queries: 64 }
train: { batch: 8, rate: 0.01, length: 150 }
