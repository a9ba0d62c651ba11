# Object detection on ScanNet, as in the Point-UMAE paper: 3DETR, 1,080 epochs.
like: umae-scannet
input:
  cuboid: 30000
task:
  name: 3detr
train:
  length: 1080
  batch: 8
  warmup: 0.008333333333 # 9 epochs
  weight_decay: 0.1
  decay_all: true
  clip: 0.1
