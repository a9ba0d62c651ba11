"""Times `predict` from file to file: against the random forest, and on files of two sizes."""

import argparse
import json
import re
import sys
import tempfile
import time
from pathlib import Path

import laspy
import numpy as np
from measure import PROGRAM, ROOT, Measurement, in_turns, print_table, run


def ours(model: Path, source: Path, scratch: Path) -> Measurement:
    """Times the whole process, including its start and the loading of the model."""
    out = scratch / ("labelled" if source.is_dir() else "labelled.laz")
    start = time.perf_counter()
    output, peak = run(PROGRAM, "predict", model, source, "--out", out, "--overwrite", "--json")
    points = json.loads(output.splitlines()[-1])["points"]
    return Measurement(points / (time.perf_counter() - start), peak)


def forest(data: Path, classes: list[str]) -> Measurement:
    """Returns the speed that the forest reports, which excludes its start and its training."""
    output, peak = run(sys.executable, ROOT / "bench" / "forest.py", data, "--classes", *classes)
    return Measurement(float(re.findall(r"predict (\S+) points/s", output)[0]), peak)


def write_repeated(tile: Path, points: int, out: Path) -> Path:
    """Writes a file of `points` points, made of copies of a tile side by side in a square."""
    las = laspy.read(tile)
    original = las.points.array
    steps = np.ptp(original["X"]), np.ptp(original["Y"])
    copies = -(-points // len(original))
    with laspy.open(out, "w", header=las.header) as writer:
        for i in range(copies):
            row, column = divmod(i, int(np.ceil(np.sqrt(copies))))
            copy = original[: points - i * len(original)].copy()
            copy["X"] += row * steps[0]
            copy["Y"] += column * steps[1]
            writer.write_points(laspy.PackedPointRecord(copy, las.point_format))
    return out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a run that was trained on the data")
    parser.add_argument("data", type=Path, help="a folder with train/*.laz and test/*.laz")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=["forest", "sizes"])
    arguments = parser.parse_args()
    model, data = arguments.model, arguments.data
    classes = json.loads(run(PROGRAM, "info", model, "--json")[0])["classes"]

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if arguments.only != "sizes":
            contenders = {
                "pointveil": lambda: ours(model, data / "test", scratch),
                "random forest": lambda: forest(data, classes),
            }
            print_table(data.name, "points/s", in_turns(contenders, arguments.rounds))
        if arguments.only != "forest":
            tile = min((data / "test").glob("*.laz"))
            small = write_repeated(tile, 2_000_000, scratch / "small.laz")
            large = write_repeated(tile, 20_000_000, scratch / "large.laz")
            contenders = {
                "2 million points": lambda: ours(model, small, scratch),
                "20 million points": lambda: ours(model, large, scratch),
            }
            print_table("one file", "points/s", in_turns(contenders, arguments.rounds))


if __name__ == "__main__":
    main()
