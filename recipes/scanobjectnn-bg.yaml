# Point-UMAE's classification of ScanObjectNN with background (OBJ-BG): 2,048 points.
like: modelnet40
input:
  points: 2048
encoder:
  patches: [128, 64, 32]
