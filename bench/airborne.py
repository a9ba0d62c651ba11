"""Measures a model of airborne surveys beyond what surveys.py scores.

airborne.py confidence TRUTH PREDICTED   how well the confidence ranks and predicts the errors
airborne.py adapt RUN SITE...            adapts RUN to the west of each site, and scores the east
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import laspy
import numpy as np
from scipy.stats import rankdata
from surveys import BUILDING, CLEARANCE, GROUND, UNSCORED, VEGETATION, terrain

PROGRAM = Path(__file__).parents[1] / "build" / "pointveil"


def errors_and_confidence(truth: Path, predicted: Path) -> tuple[np.ndarray, np.ndarray]:
    """Whether each point that surveys.py scores is wrong, and the model's confidence in it.

    The three heights of vegetation count as one class. A point that its producer left unclassified
    is wrong only if it is labelled as ground.
    """
    las, output = laspy.read(truth), laspy.read(predicted)
    xyz = las.xyz - las.xyz.min(0)
    true, found = (
        np.where(np.isin(codes, VEGETATION), VEGETATION[-1], codes)
        for codes in (np.array(las.classification), np.array(output.classification))
    )
    usable = ~np.isin(true, UNSCORED) & ~np.array(las.withheld, bool)
    order = np.lexsort((xyz[:, 0], xyz[:, 1] // 2))
    heights = np.empty(len(xyz))
    heights[order] = xyz[order, 2] - terrain(xyz[usable & (true == GROUND)])(xyz[order, :2])
    scored = usable & ((true == GROUND) | (heights > CLEARANCE))
    is_named = np.isin(true, (GROUND, VEGETATION[-1], BUILDING))
    is_wrong = np.where(is_named, found != true, found == GROUND)
    return is_wrong[scored], np.array(output.confidence)[scored]


def auroc(is_wrong: np.ndarray, confidence: np.ndarray) -> float:
    """The chance that a wrong label has a lower confidence than a right one (Mann-Whitney U)."""
    wrong, right = is_wrong.sum(), (~is_wrong).sum()
    return float((rankdata(confidence)[~is_wrong].sum() - right * (right + 1) / 2) / wrong / right)


def measure_confidence(truth: Path, predicted: Path) -> None:
    rows = {}
    for site in sorted({path.parent for path in truth.glob("*/*.laz")}):
        files = sorted(site.glob("*.laz"))
        parts = [errors_and_confidence(path, predicted / site.name / path.name) for path in files]
        is_wrong, confidence = map(np.concatenate, zip(*parts, strict=True))
        rows[site.name] = {
            "auroc": auroc(is_wrong, confidence),
            "median_of_errors": float(np.median(confidence[is_wrong])),
            "mean": float(confidence.mean()),
            "accuracy": float(1 - is_wrong.mean()),
        }
    keys = next(iter(rows.values()))
    rows["mean"] = {key: float(np.mean([row[key] for row in rows.values()])) for key in keys}
    for name, row in rows.items():
        print(f"{name:26}", *(f"{key} {value:.3f}" for key, value in row.items()))


def pointveil(*words: object) -> dict[str, float]:
    command = [str(word) for word in (PROGRAM, *words, "--json")]
    return dict(json.loads(subprocess.run(command, check=True, capture_output=True).stdout))


def cut_at_median_x(site: Path, out: Path) -> None:
    """Writes the west of a site to out/train, and its east to out/test."""
    files = {path.name: laspy.read(path) for path in site.glob("*.laz")}
    median = np.median(np.concatenate([np.array(las.x) for las in files.values()]))
    for name, las in files.items():
        for split, rows in {"train": las.x < median, "test": las.x >= median}.items():
            if np.any(rows):
                (out / split).mkdir(parents=True, exist_ok=True)
                las[np.array(rows)].write(out / split / name)


def measure_adapting(run: str, site: Path, labels: str, seeds: int, in_full: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        data, classes = Path(folder) / "data", ("--classes", "2,5,6")
        cut_at_median_x(site, data)
        # The site's code 5 is all vegetation, so the model's three heights count as that.
        before = pointveil("evaluate", run, data, *classes, "--map", "3,4=5")["miou"]
        print(f"{site.name:26} not adapted {before:.1f}")
        for seed in range(seeds):
            out, start = Path(folder) / str(seed), time.perf_counter()
            options = ("--from", run, "--labels", labels, "--seed", seed, "--out", out)
            settings = ("--set", "train.adaptation_steps=0") if in_full else ()
            pointveil("finetune", data, "--task", "segment", *classes, *options, *settings)
            seconds = time.perf_counter() - start
            after = pointveil("evaluate", out, data)["miou"]
            print(f"{site.name:26} seed {seed}      {after:.1f} in {seconds:.0f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    jobs = parser.add_subparsers(dest="job", required=True)
    confidence = jobs.add_parser("confidence")
    confidence.add_argument("truth", type=Path)
    confidence.add_argument("predicted", type=Path)
    adapt = jobs.add_parser("adapt")
    adapt.add_argument("run")
    adapt.add_argument("sites", type=Path, nargs="+")
    adapt.add_argument("--labels", default="10/class")
    adapt.add_argument("--seeds", type=int, default=3)
    adapt.add_argument("--in-full", action="store_true", help="train in full, and not gently")
    args = parser.parse_args()
    if args.job == "confidence":
        measure_confidence(args.truth, args.predicted)
        return
    for site in args.sites:
        measure_adapting(args.run, site, args.labels, args.seeds, args.in_full)


if __name__ == "__main__":
    main()
