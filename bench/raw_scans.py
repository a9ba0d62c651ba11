"""Scores a segmentation run on test tiles, unchanged and with added noise, slopes or thinning.

python bench/raw_scans.py RUN FOLDER
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import laspy
import numpy as np
from numpy.typing import NDArray

type Points = NDArray[np.float64]
type Change = Callable[[Points, np.random.Generator], Points]
"""Changes a tile's points, given in metres from the centre of all tiles. NaN drops a point."""

PROGRAM = Path(__file__).parents[1] / "build" / "pointveil"


def raised(xyz: Points, heights: Points) -> Points:
    return np.column_stack([xyz[:, :2], xyz[:, 2] + heights])


def low_points(xyz: Points, rng: np.random.Generator) -> Points:
    depths = np.zeros(len(xyz))
    depths[rng.choice(len(xyz), 30, replace=False)] = rng.uniform(5, 30, 30)
    return raised(xyz, -depths)


def low_clusters(xyz: Points, rng: np.random.Generator) -> Points:
    depths = np.zeros(len(xyz))
    for centre in rng.choice(xyz, 5):
        depths[np.linalg.norm(xyz - centre, axis=1).argsort()[:40]] = rng.uniform(5, 30)
    return raised(xyz, -depths)


def thinned(one_in: int) -> Change:
    return lambda xyz, rng: np.where(rng.random((len(xyz), 1)) < 1 / one_in, xyz, np.nan)


CHANGES: dict[str, Change] = {
    "clean": lambda xyz, _: xyz,
    "30 low points": low_points,
    "5 low clusters": low_clusters,
    "30% slope": lambda xyz, _: raised(xyz, 0.3 * xyz[:, 0]),
    "valley": lambda xyz, _: raised(xyz, 0.3 * abs(xyz[:, 1])),
    "50% slope": lambda xyz, _: raised(xyz, 0.4 * xyz[:, 0] + 0.3 * xyz[:, 1]),
    "1/8 of the points": thinned(8),
    "1/16 of the points": thinned(16),
}


def score(run: Path, tiles: list[Path], change: Change, program: Path) -> float:
    middle = np.mean([laspy.read(tile).xyz.mean(0) for tile in tiles], axis=0)
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        for tile in tiles:
            las = laspy.read(tile)
            heights = change(las.xyz - middle, rng)[:, 2] + middle[2]
            las.points = las.points[np.isfinite(heights)]
            las.z = heights[np.isfinite(heights)]
            las.write(Path(folder) / f"{tile.stem}.las")
        # Given only the model's file, `evaluate` does not add these scores to the run's report.
        command = [str(program), "evaluate", str(run / "model.safetensors"), folder, "--json"]
        result = subprocess.run(command, stdout=subprocess.PIPE, check=True)
    return float(json.loads(result.stdout)["miou"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("folder", type=Path, help="labelled LAS or LAZ tiles, in metres")
    parser.add_argument("--program", type=Path, default=PROGRAM)
    arguments = parser.parse_args()
    for name, change in CHANGES.items():
        miou = score(
            arguments.run, sorted(arguments.folder.glob("*.la[sz]")), change, arguments.program
        )
        print(f"{name:20} {miou:.1f}")
