"""Pre-train on unlabelled point clouds, then fine-tune to classify, segment or detect.

Each command of the program is a function of the same name, which works on files. `load` returns a
model for inference on NumPy arrays. `pointveil.ops` has point cloud operations on torch tensors,
such as FPS, kNN, Chamfer distance and NMS. All of them release the GIL while they work.

A wrong argument raises `UsageError`, and any other failure raises `Error`. Warnings go to
`warnings.warn`, and notes go to the logger "pointveil" at the level INFO.
"""

from pointveil._errors import Error, UsageError
from pointveil._listener import Progress
from pointveil._model import Model, Prediction, load
from pointveil._native import version as __version__
from pointveil._workflows import (
    compare,
    embed,
    evaluate,
    fewshot,
    finetune,
    info,
    models,
    predict,
    pretrain,
    probe,
    recipes,
    reconstruct,
    reproduce,
    resume,
)

__all__ = [
    "Error",
    "Model",
    "Prediction",
    "Progress",
    "UsageError",
    "__version__",
    "compare",
    "embed",
    "evaluate",
    "fewshot",
    "finetune",
    "info",
    "load",
    "models",
    "predict",
    "pretrain",
    "probe",
    "recipes",
    "reconstruct",
    "reproduce",
    "resume",
]
