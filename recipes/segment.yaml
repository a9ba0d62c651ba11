# Segmentation of any scans with the MSP paper's model and schedule: EQ-Net, 200 epochs.
like: scannet
input:
  voxel: 0 # follows the point spacing
task:
  classes: []
