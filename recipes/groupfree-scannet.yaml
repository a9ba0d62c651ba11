# The MSP paper's detection on ScanNet: Group-Free on EQ-Net, 200 epochs.
like: votenet-scannet
task:
  name: groupfree
  pool: 50000
train:
  clip: 0.1
