# Part segmentation of your own shapes with the paper's model and schedule.
like: shapenetpart
input:
  orientation: auto
task:
  category_dropout: 0.3
