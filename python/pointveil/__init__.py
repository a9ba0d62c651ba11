"""Pre-trains on unlabelled point clouds, so that few labels go far.

`load` gives a model for NumPy arrays, and each command is a function of the same name. The ops on
torch tensors are in `pointveil.ops`. All release the GIL while they work.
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
    "predict",
    "pretrain",
    "probe",
    "recipes",
    "reconstruct",
    "reproduce",
    "resume",
]
