# pytorch3d, for bench/geometry.py. It needs an older PyTorch, and so an environment of its own.
name: pytorch3d
channels: [conda-forge, nodefaults]
dependencies: ["pytorch3d=*=cpu*", "numpy<2"]
