# Object detection in your rooms: Group-Free with the paper's model and schedule.
like: groupfree-scannet
input:
  voxel: 0 # chosen from the data, so that a typical box is `span` voxels wide
  window: 512
  margin: 80
  turn: 180
  scale: 0.1
