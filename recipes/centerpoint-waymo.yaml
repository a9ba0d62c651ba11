# The MSP paper's detection on Waymo: CenterPoint on EQ-Net, 30 epochs. It has --labels 20%.
input:
  voxel: 0.1
  voxel_height: 1.5
  span: 10 # so that the head counts in metres
  features: lidar
  range: [-75.2, -75.2, -2, 75.2, 75.2, 4]
  points: 1000000
  paste: [15, 10, 10]
  flip: xy
  turn: 45
  scale: 0.05
encoder:
  name: eq-net
task:
  name: centerpoint
  named: vehicle,pedestrian,cyclist # the classes that the lists are for
train:
  length: 30
  unit: epochs
  batch: 4
  rate: 0.003
  lowest_rate: 3.0e-8
  one_cycle: true
  cycle_start: 0.1
  warmup: 0.4
  stop_at: 1
  beta2: 0.99
  weight_decay: 0.01
  decay_all: true
  clip: 10
