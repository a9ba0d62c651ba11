"""Pre-training speed and memory: the program in turns with its PyTorch yardstick."""

import argparse
import json
import re
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from measure import PROGRAM, ROOT, Measurement, in_turns, print_table, run

BATCH = 32
WARM_UP = 2  # steps that the yardstick leaves out too

# recipe: the yardstick's preset, and the steps that are timed
RECIPES = {"umae-small": ("small", 30), "umae": ("paper", 3)}


def ours(recipe: str, steps: int) -> Measurement:
    """The whole program, loader included. The yardstick has no drop path, so it is off."""
    with tempfile.TemporaryDirectory() as folder:
        _, peak = run(
            *(PROGRAM, "pretrain", "demo:shapes", "--recipe", recipe, "--out", folder),
            *("--batch", BATCH, "--steps", WARM_UP + steps),
            *("--set", "encoder.drop_path=0", "--set", "task.drop_path=0"),
        )
        rows = (Path(folder) / "metrics.jsonl").read_text().splitlines()[WARM_UP:]
    return Measurement(BATCH / median(json.loads(row)["seconds"] for row in rows), peak)


def yardstick(preset: str, steps: int, flags: list[str]) -> Measurement:
    output, peak = run(
        *(sys.executable, ROOT / "bench" / "point_umae.py", "speed", "--preset", preset),
        *("--batch", BATCH, "--steps", steps, *flags),
    )
    return Measurement(float(re.findall(r"pretrain (\S+) shapes/s", output)[0]), peak)


def yardstick_modes() -> dict[str, list[str]]:
    """Without bf16 in hardware, PyTorch's bf16 is many times slower than its fp32."""
    modes = {"fp32": [], "fp32, compiled": ["--compile"]}
    if "bf16" in Path("/proc/cpuinfo").read_text():
        modes |= {"bf16": ["--bf16"], "bf16, compiled": ["--bf16", "--compile"]}
    return modes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipes", nargs="*", choices=RECIPES, help="default: all")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    for recipe in arguments.recipes or RECIPES:
        preset, steps = RECIPES[recipe]
        contenders: dict[str, Callable[[], Measurement]] = {
            "pointveil": partial(ours, recipe, steps)
        }
        for mode, flags in yardstick_modes().items():
            contenders[f"PyTorch {mode}"] = partial(yardstick, preset, steps, flags)
        print_table(recipe, "shapes/s", in_turns(contenders, arguments.rounds))


if __name__ == "__main__":
    main()
