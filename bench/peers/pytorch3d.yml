# A peer of bench/geometry.py. It is built for an older PyTorch.
name: pytorch3d
channels: [conda-forge, nodefaults]
dependencies: ["pytorch3d=*=cpu*", "numpy<2"]
