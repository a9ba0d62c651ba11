"""A trained model, for NumPy arrays."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pointveil import _native
from pointveil._listener import Listener
from pointveil._options import Axis, CodeMap, Device, PathLike, Precision, Unit


@dataclass(frozen=True)
class Prediction:
    """`codes` and `confidence` have a row for each point (segment, parts), shape (classify) or box
    (detect). A point that is not labelled has the code that it came with, or -1, and confidence 0.
    """

    codes: NDArray[np.int64]
    confidence: NDArray[np.float32]
    boxes: NDArray[np.float64] | None
    """Of detect, [K, 7]: centre, size and yaw, in the points' coordinates and unit."""
    categories: NDArray[np.int64] | None
    """Of parts: each shape's class code."""


class Model:
    """It gives what the commands give for the same points in a file. Threads may share one.

    `xyz` is [N, 3]; a model of shapes also takes several at once, [B, N, 3]. A model of scenes
    takes `colour` [N, 3], and `intensity`, `elongation`, `return_number`, `number_of_returns`, and
    `classification` or `label`, each [N]. Any other keyword is an error: options such as `votes`
    are given to `load`.
    """

    def __init__(self, native: _native.Model) -> None:
        """Use `load`."""
        self._native = native

    @property
    def task(self) -> str | None:
        """classify, parts, segment or detect; None if it is only pre-trained."""
        return self._native.task() or None

    @property
    def classes(self) -> dict[int, str]:
        """The codes that `predict` gives, with their names."""
        return dict(json.loads(self._native.classes()))

    def embed(self, xyz: ArrayLike, **fields: ArrayLike) -> NDArray[np.float32]:
        """Of a shape [dim], of several [B, dim], and of a scene [N, dim]."""
        features: NDArray[np.float32] = self._native.embed(*_arrays(xyz, fields), Listener())
        return features

    def predict(self, xyz: ArrayLike, *, category: str = "", **fields: ArrayLike) -> Prediction:
        """`category` is for the task parts: the shapes' class, which is otherwise guessed."""
        return Prediction(*self._native.predict(*_arrays(xyz, fields), category, Listener()))


def _arrays(
    xyz: ArrayLike, fields: dict[str, ArrayLike]
) -> tuple[NDArray[np.float64], dict[str, NDArray[np.float64]]]:
    return np.asarray(xyz, float), {name: np.asarray(one, float) for name, one in fields.items()}


def _rules(code_map: CodeMap) -> list[str]:
    if isinstance(code_map, Mapping):
        return [f"{source}={target}" for source, target in code_map.items()]
    return [code_map] if isinstance(code_map, str) else list(code_map)


def load(
    run: PathLike,
    *,
    threads: int = 0,
    device: Device = "auto",
    precision: Precision = "auto",
    unit: Unit | None = None,
    up: Axis | None = None,
    map: CodeMap = (),
    colour_bits: Literal[8, 16] | None = None,
    views: int = 1,
    votes: int = 0,
    tile_points: int | None = None,
    min_score: float | None = None,
) -> Model:
    """From a run's folder or its model.safetensors. The options are the flags of those names."""
    options = {
        "threads": threads,
        "device": device,
        "precision": precision,
        "unit": unit or "",
        "up": up or "",
        "map": _rules(map),
        "colour_bits": colour_bits or 0,
        "views": views,
        "votes": votes,
        "tile_points": tile_points,
        "min_score": min_score,
    }
    return Model(_native.Model(os.fsencode(run), json.dumps(options, default=float)))
