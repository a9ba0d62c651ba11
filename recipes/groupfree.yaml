# Boxes in any rooms by Group-Free, with the paper's model and schedule.
like: groupfree-scannet
input:
  voxel: 0 # so that a typical box is `span` voxels wide
  window: 512
  margin: 80
  turn: 180
  scale: 0.1
