# Object detection in your rooms: Group-Free on a small EQ-Net, minutes on two cores.
like: votenet-small
task:
  name: groupfree
  keypoints: 512
  slack: 0.03
  merge: [64]
  context: 0.9
  axis: true
  hints: 2
  choices: 4
  proposals: 48
  layers: 2
  heads: 2
  feed_forward: 128
  dropout: 0
  objectness: 0.4
  betas: [0.11, 1, 0.11]
  auxiliary: 0
