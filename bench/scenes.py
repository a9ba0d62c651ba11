"""Measures the speed and memory of msp-small: against the PyTorch reference, and on large crops."""

import argparse
import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measure import ROOT, Measurement, in_turns, pretraining, print_table, run

BATCH, POINTS = 3, 8000


def ours(folder: Path, voxel: float, *options: object, points: int = POINTS) -> Measurement:
    """Times pre-training, counted in crops of POINTS points whatever their real size.

    Colour and thinning are off, because the PyTorch reference has neither.
    """
    settings = (
        f"input.voxel={voxel}",
        "input.colour=false",
        "input.min_density=1",
        f"input.points={points}",
        f"task.keypoints={points // 4}",
    )
    changes = [word for setting in settings for word in ("--set", setting)]
    result = pretraining(folder, BATCH, 30, "--recipe", "msp-small", *changes, *options)
    return Measurement(result.rate * points / POINTS, result.peak_mib)


def pytorch_reference(folder: Path, voxel: float, *flags: object) -> Measurement:
    """Times bench/msp.py. The peak memory is that of its largest process."""
    output, peak = run(sys.executable, ROOT / "bench" / "msp.py", folder, "--voxel", voxel, *flags)
    return Measurement(float(re.findall(r"pretrain (\S+) crops/s", output)[0]), peak)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of airborne LAS or LAZ files")
    parser.add_argument("--voxel", type=float, default=0.3, help="the voxel size in metres")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    data = (arguments.folder, arguments.voxel)
    contenders: dict[str, Callable[[], Measurement]] = {
        "pointveil": partial(ours, *data),
        "PyTorch fp32": partial(pytorch_reference, *data),
        "PyTorch fp32, no worker": partial(pytorch_reference, *data, "--workers", 0),
        "PyTorch bf16": partial(pytorch_reference, *data, "--bf16"),
        "pointveil, one thread": partial(ours, *data, "--threads", 1),
        "pointveil, crops 4 times as large": partial(ours, *data, points=4 * POINTS),
    }
    print_table("pre-train msp-small", "crops/s", in_turns(contenders, arguments.rounds))


if __name__ == "__main__":
    main()
