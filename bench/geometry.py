"""Compares the speed of our FPS, kNN and Chamfer distance with that of other libraries."""

import argparse
import re
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from measure import NATIVE, ROOT, Measurement, in_turns, print_table, run
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

SAMPLERS = ("pytorch3d", "torch_cluster", "open3d")


@dataclass(frozen=True)
class Row:
    job: str
    clouds: int
    points: int
    queries: int
    count: int
    peers: tuple[str, ...]


ROWS = {
    "128 farthest of 2,048": Row("farthest", 32, 2048, 1, 128, SAMPLERS),
    "4,096 farthest of 50,000": Row("farthest", 1, 50_000, 1, 4096, SAMPLERS),
    "50,000 farthest of a million": Row("farthest", 1, 10**6, 1, 50_000, SAMPLERS),
    "32 nearest for 128 of 2,048": Row("nearest", 32, 2048, 128, 32, (*SAMPLERS, "scipy")),
    # pytorch3d computes the distance of every pair, which would take hours.
    "16 nearest for a million": Row("nearest", 1, 10**6, 10**6, 16, (*SAMPLERS[1:], "scipy")),
    "Chamfer on patches of 32": Row("chamfer", 3072, 32, 32, 0, ("pytorch3d",)),
}


def surfaces(row: Row) -> NDArray[np.float32]:
    """Returns [clouds, points, 3] on a wavy sheet, as real scans are surfaces, in random order."""
    x, y = np.random.default_rng(0).uniform(-1, 1, (2, row.clouds, row.points))
    return np.stack([x, y, 0.3 * np.sin(5 * x) * np.cos(4 * y)], 2).astype(np.float32)


def timed(row: Row, *command: object) -> Measurement:
    output, peak = run(*command)
    return Measurement(row.clouds / float(re.findall(r"seconds (\S+)", output)[0]), peak)


def ours(row: Row, folder: Path) -> Measurement:
    return timed(row, NATIVE, row.job, folder / "in", folder / "out", row.count)


def agreement(row: Row, folder: Path) -> float:
    expected = load_file(folder / "out")["result"]
    actual = np.load(folder / "result.npy").reshape(expected.shape)
    if row.job == "farthest":
        same = np.mean([np.isin(a, b).mean() for a, b in zip(actual, expected, strict=True)])
    else:
        order: Callable[..., NDArray[np.float32]] = np.sort if row.job == "nearest" else np.asarray
        same = np.isclose(order(actual), order(expected), rtol=1e-6, atol=1e-5).mean()
    return float(same)


def peer(name: str, row: Row, folder: Path) -> Measurement:
    """Times another library. Its result must match ours, except where rounding decides a tie."""
    kind = "pytorch3d" if name == "pytorch3d" else "others"
    setup = [ROOT / "tools/environment.sh", ROOT / f"bench/peers/{kind}.yml", f".env-{kind}"]
    subprocess.run([str(word) for word in setup], check=True)
    script = ROOT / "bench/peers/run.py"
    result = timed(row, ROOT / f".env-{kind}/bin/python", script, name, row.job, folder, row.count)

    # Compared in a separate process, because later children would inherit this one's peak memory.
    with ProcessPoolExecutor(1) as pool:
        same = pool.submit(agreement, row, folder).result()
    if same < 0.99:
        raise SystemExit(f"{name} agrees with only {same:.1%} of our result")
    return result


def measure(title: str, rounds: int, peers: list[str] | None) -> None:
    row = ROWS[title]
    a = surfaces(row)
    b = np.roll(a, 1, 0) if row.job == "chamfer" else a[:, : row.queries].copy()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        save_file({"a": a, "b": b}, folder / "in")
        np.save(folder / "a.npy", a)
        np.save(folder / "b.npy", b)
        contenders = {"pointveil": partial(ours, row, folder)}
        contenders |= {
            p: partial(peer, p, row, folder) for p in row.peers if not peers or p in peers
        }
        print_table(title, "clouds/s", in_turns(contenders, rounds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", type=int, help=f"indices into {list(ROWS)}")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peers", nargs="+", help="the libraries to compare; default: all")
    arguments = parser.parse_args()
    for number in arguments.rows or range(len(ROWS)):
        measure(list(ROWS)[number], arguments.rounds, arguments.peers)


if __name__ == "__main__":
    main()
