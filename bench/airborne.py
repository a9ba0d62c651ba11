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

# The options with which a model is adapted, and those with which it is scored before and after.
THREE_CLASSES, ONE_VEGETATION = ("--classes", "2,5,6"), ("--map", "3,4=5")
CLASSES: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "three": (THREE_CLASSES, THREE_CLASSES + ONE_VEGETATION),
    "merged": (ONE_VEGETATION, THREE_CLASSES + ONE_VEGETATION),
    "all": ((), ("--classes", "2,3,4,5,6")),
}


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
    """Writes the west of a site to out/train, and its east to out/test.

    Classes that the model lacks become unlabelled, as it would be trained in full to learn them.
    """
    files = {path.name: laspy.read(path) for path in site.glob("*.laz")}
    median = np.median(np.concatenate([np.array(las.x) for las in files.values()]))
    for name, las in files.items():
        codes = np.array(las.classification)
        las.classification = np.where(np.isin(codes, (GROUND, *VEGETATION, BUILDING)), codes, 0)
        for split, rows in {"train": las.x < median, "test": las.x >= median}.items():
            if np.any(rows):
                (out / split).mkdir(parents=True, exist_ok=True)
                las[np.array(rows)].write(out / split / name)


def keep_labels_in_patches(folder: Path, width: float, seed: int) -> None:
    """Leaves the labels in one square around a random point of each class, and removes the rest."""
    files = {path: laspy.read(path) for path in sorted(folder.glob("*.laz"))}
    xy = np.concatenate([las.xyz[:, :2] for las in files.values()])
    codes = np.concatenate([np.array(las.classification) for las in files.values()])
    random = np.random.default_rng(seed)
    centres = [random.choice(xy[codes == code]) for code in np.unique(codes[codes > 0])]
    for path, las in files.items():
        distance = np.min([np.abs(las.xyz[:, :2] - centre).max(1) for centre in centres], axis=0)
        las.classification = np.where(distance < width / 2, np.array(las.classification), 0)
        las.write(path)


def measure_adapting(site: Path, args: argparse.Namespace) -> list[float]:
    """Returns the mIoU that adapting adds with each seed.

    The control has the same options and no steps, as dropping classes raises the score by itself.
    """
    training, scoring = CLASSES[args.classes]
    if not args.patches:
        training += ("--labels", args.labels)
    if args.in_full:
        training += ("--set", "train.adaptation_steps=0")
    gains = []
    for seed in range(args.seeds):
        with tempfile.TemporaryDirectory() as folder:
            data, control, out = (Path(folder) / name for name in ("data", "control", "run"))
            cut_at_median_x(site, data)
            if args.patches:
                keep_labels_in_patches(data / "train", args.patches, seed)
            tune = ("finetune", data, "--task", "segment", "--from", args.run, "--seed", seed)
            pointveil(*tune, *training, "--steps", 0, "--out", control)
            start = time.perf_counter()
            pointveil(*tune, *training, "--out", out)
            seconds = time.perf_counter() - start
            before, after = (
                pointveil("evaluate", run, data, *scoring)["miou"] for run in (control, out)
            )
        print(f"{site.name:26} seed {seed}: {before:.1f} to {after:.1f} in {seconds:.0f} s")
        gains.append(after - before)
    return gains


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    jobs = parser.add_subparsers(dest="job", required=True)
    confidence = jobs.add_parser("confidence")
    confidence.add_argument("truth", type=Path)
    confidence.add_argument("predicted", type=Path)
    adapt = jobs.add_parser("adapt")
    adapt.add_argument("run")
    adapt.add_argument("sites", type=Path, nargs="+")
    adapt.add_argument("--classes", choices=CLASSES, default="three")
    labels = adapt.add_mutually_exclusive_group()
    labels.add_argument("--labels", default="10/class")
    labels.add_argument("--patches", type=float, metavar="METRES", help="label squares this wide")
    adapt.add_argument("--seeds", type=int, default=3)
    adapt.add_argument("--in-full", action="store_true", help="train in full, and not gently")
    args = parser.parse_args()
    if args.job == "confidence":
        measure_confidence(args.truth, args.predicted)
        return
    gains = [gain for site in args.sites for gain in measure_adapting(site, args)]
    print(f"mean gain {np.mean(gains):+.1f}, worst of {len(gains)} runs {min(gains):+.1f}")


if __name__ == "__main__":
    main()
