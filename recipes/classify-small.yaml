# Classification of your shapes: a small Point-UMAE, minutes on two cores.
like: umae-small
input:
  orientation: auto # a benchmark's own orientation, or `any` for other data
  stretch: 1.2
  shift: 0.05
task:
  name: classify
  size: true
  smoothing: 0.2
train:
  length: 800
  adaptation_rate: 0.2
  clip: 10
