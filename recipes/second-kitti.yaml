# Object detection on KITTI: SECOND with OpenPCDet's settings. Not in either paper.
like: centerpoint-kitti
task:
  name: second
  named: car,pedestrian,cyclist
  sizes: [3.9, 1.6, 1.56, 0.8, 0.6, 1.73, 1.76, 0.6, 1.73]
  bottoms: [-1.78, -0.6, -0.6]
  positive: [0.6, 0.5, 0.5]
  negative: [0.45, 0.35, 0.35]
  overlap: 0.01
