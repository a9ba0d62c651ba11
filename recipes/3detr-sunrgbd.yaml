# Like 3detr-scannet, with the input of SUN RGB-D. Neither paper has this run.
like: 3detr-scannet
input:
  flip: x
  turn: 30
  scale: 0.15
encoder:
  points: 20000
task:
  pool: 20000
