# Classification of your own shapes by a small Point-UMAE: minutes on two cores.
like: umae-small
input:
  orientation: auto # any, for a plain folder
  stretch: 1.2
  shift: 0.05
task:
  name: classify
  size: true
  smoothing: 0.2
train:
  length: 800
  clip: 10
