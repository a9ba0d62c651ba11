# Object detection on SUN RGB-D, otherwise like 3detr-scannet. Not in either paper.
like: 3detr-scannet
input:
  flip: x
  turn: 30
  scale: 0.15
encoder:
  points: 20000
task:
  pool: 20000
