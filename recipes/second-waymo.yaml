# Object detection on Waymo, as in the MSP paper: SECOND, 30 epochs. Add --labels 20%.
like: centerpoint-waymo
task:
  name: second
  named: vehicle,pedestrian,cyclist
  sizes: [4.7, 2.1, 1.7, 0.91, 0.86, 1.73, 1.78, 0.84, 1.78]
  positive: [0.55, 0.5, 0.5]
  negative: [0.4, 0.35, 0.35]
