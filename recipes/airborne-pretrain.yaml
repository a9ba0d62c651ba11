# The self-supervised stage of builtin:airborne: masked structure prediction on airborne surveys.
like: structure-small
input:
  voxel: 0.7
  terrain_planes: true
  points: 14000
  window: 144
  field_dropout: 0.3
  min_density: 0.15
train:
  length: 2500
  unit: steps
