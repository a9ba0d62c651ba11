# The task classify at a size for the conformance test.
input: { points: 64 }
encoder:
  name: point-umae
  patches: [16, 8, 4]
  neighbours: [8, 3, 2]
  widths: [16, 24, 32]
  embedding: [8, 16, 24]
  heads: 2
  depth: 1
  drop_path: 0.3
task: { name: classify, hidden: [16], dropout: 0.3, size: true }
train: { length: 4, unit: steps, batch: 4, rate: 0.002 }
