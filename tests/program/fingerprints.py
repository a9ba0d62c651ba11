"""Prints hashes of the weights and outputs of a tiny run of each task.

A change that should not alter any result leaves these lines as they are. Run it with each build
in POINTVEIL_BUILD, on one machine, and compare the two outputs with diff:

    python tests/program/fingerprints.py FOLDER

FOLDER gets the data and the runs. Give both builds the same one, as outputs hold its path.
"""

import hashlib
import json
import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
from boxes import detect, write_yard, write_yards
from helpers import CLASSIFY, PARTS, TINY, ok, tool, write_ply, write_shapes, write_tools
from safetensors.numpy import load_file
from scans import MSP, SEGMENT, landscape, write_survey

import pointveil

SHORT = ("--steps", 6)
NOT_RESULTS = {"warnings", "seconds", "pretraining_seconds"}


def show(name, content):
    print(hashlib.sha256(content).hexdigest()[:16], name, flush=True)


def figures(value):
    """The result without its timings and prose."""
    if isinstance(value, dict):
        return {key: figures(part) for key, part in value.items() if key not in NOT_RESULTS}
    return [figures(part) for part in value] if isinstance(value, list) else value


def show_result(*words):
    result = json.dumps(figures(ok(*words)), sort_keys=True)
    show(" ".join(str(word) for word in words[:3]) + ": result", result.encode())


def show_files(*words, out):
    show_result(*words, "--out", out)
    paths = sorted(Path(out).rglob("*.*")) if Path(out).is_dir() else [Path(out)]
    show(f"{out}: files", b"".join(path.read_bytes() for path in paths))


def train(command, data, out, *flags):
    ok(command, data, *flags, "--out", out)
    weights = load_file(f"{out}/model.safetensors")
    show(f"{out}: weights", b"".join(weights[name].tobytes() for name in sorted(weights)))
    config = Path(out, "config.yaml")
    settings = json.dumps(ok("recipes", config), sort_keys=True)
    show(f"{out}: settings", settings.encode())
    lines = re.findall(r"(?m)^  (?:hash|samples|block_side|spacing): .*", config.read_text())
    show(f"{out}: data", "".join(sorted(lines)).encode())


def finetune(data, out, *flags, inputs, ending=""):
    train("finetune", data, out, *flags)
    show_result("evaluate", out, data)
    show_files("predict", out, inputs, out=f"{out}-predicted{ending}")


def show_in_memory(run, xyz, **fields):
    model = pointveil.load(run, threads=1)
    found = model.predict(xyz, **fields)
    parts = [found.codes, found.confidence, found.boxes, found.categories]
    parts.append(model.embed(xyz, **fields))
    show(f"{run}: in memory", b"".join(np.asarray(p).tobytes() for p in parts if p is not None))


def shapes():
    write_shapes(Path("shapes"))
    write_tools(Path("tools"))
    shutil.copytree("shapes", "loose-shapes", ignore=shutil.ignore_patterns("test_*"))
    for name in ("points", "labels"):
        Path(f"loose-shapes/train_{name}.npy").rename(f"loose-shapes/all_{name}.npy")
    xyz = tool(0, np.random.default_rng(1))[0]
    write_ply(Path("new-tools/mace/a.ply"), xyz)
    train("pretrain", "shapes", "umae", *TINY, *SHORT)
    train("pretrain", "shapes", "mae", "--recipe", "point-mae", "--steps", 1, "--batch", 2)
    table = {"inputs": "shapes", "ending": ".csv"}
    finetune("shapes", "classify", *CLASSIFY, *SHORT, "--from", "umae", **table)
    finetune("loose-shapes", "few", *CLASSIFY, *SHORT, "--labels", "3/class", **table)
    finetune("shapes", "half", *CLASSIFY, *SHORT, "--labels", "50%", "--size", "use", **table)
    finetune("tools", "parts", *PARTS, *SHORT, inputs="new-tools")
    show_result("probe", "umae", "shapes")
    show_result("fewshot", "umae", "shapes", "--ways", 2, "--shots", 3, "--episodes", 2, *SHORT)
    show_files("embed", "umae", "shapes", out="shapes.npy")
    for run in ("classify", "parts"):
        show_in_memory(run, xyz)


def scenes():
    write_survey(Path("survey"))
    train("pretrain", "survey", "msp", *MSP, *SHORT)
    for task in ("point-contrast", "scene-contexts"):
        train("pretrain", "survey", task, *MSP, "--set", f"task.name={task}", *SHORT)
    finetune("survey", "segment", *SEGMENT, *SHORT, "--from", "msp", inputs="survey")
    for out, labels in (("scene", "50/scene"), ("class", "20/class"), ("share", "50%")):
        finetune("survey/train", out, *SEGMENT, *SHORT, "--labels", labels, inputs="survey/test")
    show_result("probe", "msp", "survey")
    show_result("compare", "survey", *SEGMENT, *SHORT, "--from", "msp", "--seeds", 1)
    show_files("embed", "msp", "survey/test", "--per-point", out="points.npy")
    xyz, codes = landscape(7)
    show_in_memory("segment", xyz, classification=codes, intensity=xyz[:, 2])


def boxes():
    write_yards(Path("yards"))
    recipe = ("--recipe", "umae-scenes-small")
    train("pretrain", "demo:rooms", "scene-umae", *recipe, "--steps", 1, "--batch", 2)
    for head in ("votenet", "groupfree", "3detr", "second", "centerpoint"):
        finetune("yards", head, *detect(head), "--steps", 30, inputs="yards/test")
    for out, labels in (("frames", "50%"), ("boxes", "5/class"), ("each", "1/scene")):
        flags = (*detect("centerpoint"), "--steps", 30, "--labels", labels)
        finetune("yards/train", out, *flags, inputs="yards/test")
    cloud = write_yard(Path("one/yard.ply"), 5)
    show_in_memory("centerpoint", np.loadtxt(cloud, skiprows=7))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    os.chdir(folder)
    shapes()
    scenes()
    boxes()
    for data in ("shapes", "survey", "yards", "segment", "parts"):
        show_result("info", data)
