# Part segmentation of ShapeNetPart, as in the Point-UMAE paper: 2,048 points, 300 epochs.
like: scanobjectnn-bg
input:
  farthest: false
  stretch: 1
  scale: 1.25
  shift: 0.1
task:
  name: parts
train:
  batch: 16
  rate: 0.0002
