# Object detection on KITTI: CenterPoint with OpenPCDet's settings. Not in either paper.
like: centerpoint-waymo
input:
  voxel: 0.05
  voxel_height: 2
  span: 20
  range: [0, -40, -3, 70.4, 40, 1]
  paste: [20, 15, 15]
  flip: "y"
task:
  named: car,pedestrian,cyclist
  overlap: 0.01
train:
  length: 80
