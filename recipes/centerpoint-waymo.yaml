# Object detection on Waymo, as in the MSP paper: CenterPoint, 30 epochs. Add --labels 20%.
input:
  voxel: 0.1
  voxel_height: 1.5
  span: 10 # voxels in the head's unit of length, which makes that unit one metre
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
  named: vehicle,pedestrian,cyclist # the order of the classes in per-class lists, such as `paste`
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
