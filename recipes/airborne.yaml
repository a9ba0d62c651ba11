# The supervised stage of builtin:airborne, on tiles that were thinned and given noise beforehand.
like: segment-hypercolumn
input:
  voxel: 0.7
  terrain_planes: true
  airborne: true
  points: 14000
  window: 144
  field_dropout: 0.3
  slope: 0.8
  low_noise: 0
  min_density: 1
  balance: 0.25
task:
  queries: 4000
  merge: [96, 64]
  ground_check: true
  vegetation_heights: [0.2, 0.5, 1.5]
train:
  length: 28000
  unit: steps
  batch: 4
  warmup: 0.02
  pretrained_rate: 0.7
