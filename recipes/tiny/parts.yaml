# The task parts at a size for the conformance test.
input: { points: 64 }
encoder:
  name: point-mae
  patches: 8
  neighbours: 8
  width: 16
  embedding: [8, 16, 24]
  heads: 2
  depth: 3
  drop_path: 0.3
task: { name: parts, point_widths: [16], hidden: [16], dropout: 0.3, queries: 32 }
train: { length: 4, unit: steps, batch: 4, rate: 0.002 }
