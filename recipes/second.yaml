# Object detection in your streets: SECOND with the paper's model and schedule.
like: centerpoint
task:
  name: second
