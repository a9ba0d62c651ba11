# Object detection in your streets: CenterPoint with the paper's model and schedule.
like: centerpoint-waymo
input:
  voxel: 0 # chosen from the data, so that a typical box is `span` voxels wide
  span: 15
  features: local
  range: []
  window: 1024
  paste: [12]
  turn: 180
train:
  least_steps: 5000
