# Semantic segmentation from a few hundred labelled points: a shorter segment-hypercolumn.
like: segment-hypercolumn
input:
  points: 6000
  balance: 0.5
task:
  queries: 1000
  heights: 5
train:
  least_steps: 1000
  batch: 4
