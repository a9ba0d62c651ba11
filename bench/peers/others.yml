# The other peers of bench/geometry.py.
name: others
channels: [conda-forge, nodefaults]
dependencies: [pytorch-cpu, pytorch_cluster, open3d, scipy]
