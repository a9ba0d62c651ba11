# Like segment-small, with a shorter schedule for a few hundred labelled points.
like: segment-small
input:
  points: 6000
  balance: 0.5
task:
  queries: 1000
train:
  length: 1400
  batch: 4
