# Classification of your shapes, with the Point-UMAE paper's model and schedule.
like: modelnet40
input:
  orientation: auto
task:
  size: true
