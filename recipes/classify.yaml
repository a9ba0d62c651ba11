# Classification of your own shapes with the paper's model and schedule.
like: modelnet40
input:
  orientation: auto
task:
  size: true
