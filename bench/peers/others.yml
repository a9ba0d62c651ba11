# The libraries that bench/geometry.py compares with, except pytorch3d.
name: others
channels: [conda-forge, nodefaults]
dependencies: [pytorch-cpu, pytorch_cluster, open3d, scipy]
