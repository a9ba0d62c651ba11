# Semantic segmentation from a few hundred labelled points: a shorter segment-small.
like: segment-small
input:
  points: 6000
  balance: 0.5
task:
  queries: 1000
train:
  length: 1400
  batch: 4
