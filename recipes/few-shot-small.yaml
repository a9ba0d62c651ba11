# Like classify-few, shorter still, for the episodes of fewshot.
like: classify-few
train:
  length: 100
  batch: 16
