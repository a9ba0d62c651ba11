# Boxes in any streets by SECOND, with the paper's model and schedule.
like: centerpoint
task:
  name: second
