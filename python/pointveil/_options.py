"""The keywords that several workflows share. Each is the flag of that name."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, TypedDict

from pointveil._listener import Progress

type PathLike = str | os.PathLike[str]
type Codes = Sequence[int | str]
type Device = Literal["auto", "cpu", "cuda"]
type Precision = Literal["auto", "fp32", "bf16"]
type Unit = Literal["m", "cm", "mm", "ft", "us-ft"]
type Axis = Literal["x", "y", "z"]
type CodeMap = str | Sequence[str] | Mapping[int, int]
"""Merges and renames class codes: "3,4=5", several such rules, or {3: 5, 4: 5}."""


class Running(TypedDict, total=False):
    threads: int
    progress: Callable[[Progress], object]


class Compute(Running, total=False):
    device: Device
    precision: Precision


class Reading(TypedDict, total=False):
    unit: Unit
    up: Axis
    map: CodeMap
    label_field: str
    columns: Sequence[str]
    variant: str
    skip_bad: bool
    colour_bits: Literal[8, 16]


class Changes(TypedDict, total=False):
    set: Mapping[str, object]
    orientation: Literal["aligned", "upright", "any"]
    epochs: int
    steps: int
    batch: int
    seed: int


class Describing(Running, Reading):
    pass


class Using(Compute, Reading):
    pass


class Passes(Using, total=False):
    votes: int
    views: int
    tile_points: int


class Changing(Using, Changes):
    pass


class Training(Changing, total=False):
    recipe: PathLike
    overwrite: bool


class Finetuning(Training, total=False):
    head: Literal["votenet", "groupfree", "3detr", "second", "centerpoint"]
    classes: Codes
    size: Literal["use", "ignore"]
