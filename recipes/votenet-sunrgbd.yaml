# Object detection on SUN RGB-D, as in the MSP paper: VoteNet on EQ-Net, 200 epochs.
like: votenet-scannet
input:
  flip: x
  turn: 30
  scale: 0.15
task:
  pool: 20000
train:
  batch: 8
