# Object detection in your rooms: 3DETR on a small Point-UMAE, minutes on two cores.
like: votenet-small
input:
  features: paper # this encoder ignores input features, and these are the cheapest to compute
  colour: false
encoder:
  name: scene-umae
  points: 8000
  radius: 5
  reach: 36
  patches: [256, 128, 64]
  neighbours: [32, 4, 4]
  widths: [64, 64, 64]
  embedding: [16, 32]
  heads: 2
  depth: 1
  feed_forward: 128
  dropout: 0
  paper_init: false
task:
  name: 3detr
  keypoints: 256
  merge: [64]
  context: 0.9
  axis: true
  hints: 0.5
  choices: 2
  proposals: 128
  layers: 2
  heads: 2
  feed_forward: 128
  dropout: 0
  head_dropout: 0
  reach: 1
  seeded: true
train:
  rate: 0.003
