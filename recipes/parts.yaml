# Part segmentation of your shapes, with the Point-UMAE paper's model and schedule.
like: shapenetpart
input:
  orientation: auto
task:
  category_dropout: 0.3
