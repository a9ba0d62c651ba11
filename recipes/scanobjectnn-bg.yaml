# Classification of ScanObjectNN with background (OBJ-BG), as in the Point-UMAE paper.
like: modelnet40
input:
  points: 2048
encoder:
  patches: [128, 64, 32]
