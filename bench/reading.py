"""Times reading: one large LAZ file against PDAL, and folders of few and of many files."""

import argparse
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import laspy
import numpy as np
from labelling import write_repeated
from measure import PROGRAM, Measurement, in_turns, print_table, run

POINTS = 10_000_000
LONG_AGO = (10**9, 10**9)  # a file that has only just been written is not cached


def timed(items: int, *command: object) -> Measurement:
    start = time.perf_counter()
    peak = run(*command)[1]
    return Measurement(items / (time.perf_counter() - start), peak)


def race_pdal(tile: Path, scratch: Path, rounds: int) -> None:
    """Both decompress every point. PDAL streams them to its null writer, which is its fastest."""
    laz = write_repeated(tile, POINTS, scratch / "large.laz")
    contenders = {
        "pointveil info": lambda: timed(POINTS, PROGRAM, "info", laz),
        "pdal translate": lambda: timed(POINTS, "pdal", "translate", laz, "x", "-w", "null"),
    }
    print_table("one LAZ file", "points/s", in_turns(contenders, rounds))


def scan_writer(tile: Path) -> Callable[[Path], None]:
    las = laspy.read(tile)

    def write(stem: Path) -> None:
        las.X += 1
        las.write(stem.with_suffix(".las"))

    return write


def write_shape(stem: Path) -> None:
    points = np.random.default_rng(int(stem.name)).normal(size=(8192, 3))
    np.save(stem, points.astype(np.float32))


def scale(kind: str, write: Callable[[Path], None], few: int, scratch: Path, rounds: int) -> None:
    """Times one step of pre-training from an empty cache, on `few` files and ten times as many."""
    cache_bytes: dict[int, int] = {}

    def first_start(count: int) -> Measurement:
        cache = scratch / "cache"
        os.environ["POINTVEIL_CACHE"] = str(cache)
        options = ("--recipe", "msp-small" if kind == "scans" else "umae-small", "--steps", 1)
        data = scratch / f"{kind}-{count}"
        result = timed(count, PROGRAM, "pretrain", data, *options, "--out", scratch / "run")
        cache_bytes[count] = sum(path.stat().st_size for path in cache.glob("*/*"))
        for folder in (cache, scratch / "run"):
            shutil.rmtree(folder)
        return result

    for count in (few, 10 * few):
        folder = scratch / f"{kind}-{count}"
        folder.mkdir()
        for number in range(count):
            write(folder / str(number))
        for path in folder.iterdir():
            os.utime(path, LONG_AGO)
    contenders = {"few": lambda: first_start(few), "many": lambda: first_start(10 * few)}
    results = in_turns(contenders, rounds)
    print(f"\n| {kind} | seconds | cache, MB | peak MiB |\n|---|---|---|---|")
    for count, runs in zip((few, 10 * few), results.values(), strict=True):
        seconds, peak = count / median(m.rate for m in runs), median(m.peak_mib for m in runs)
        print(f"| {count} | {seconds:.1f} | {cache_bytes[count] / 1e6:.0f} | {peak:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tile", type=Path, help="a small LAZ file to make the test data from")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        race_pdal(arguments.tile, scratch, arguments.rounds)
        scale("scans", scan_writer(arguments.tile), 50, scratch, arguments.rounds)
        scale("shapes", write_shape, 1000, scratch, arguments.rounds)


if __name__ == "__main__":
    main()
