input: { points: 128 }
encoder:
  patches: [16, 8, 4]
  neighbours: [8, 3, 2]
  widths: [16, 24, 32]
  embedding: [8, 16, 24]
  heads: 2
  depth: 1
train: { batch: 4, stop_at: 1 }
