# Like classify-small, with a short schedule for a few shapes of each class.
like: classify-small
train:
  length: 300
  rate: 0.0005
