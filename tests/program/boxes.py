"""Yards with crates and posts, which a tiny detector learns in seconds."""

import json
from pathlib import Path

import numpy as np
import shapely
from helpers import write_ply

SIZES = {"crate": (1.6, 1.0, 0.7), "post": (0.7, 0.7, 1.6)}


def detect(head):
    recipe = Path(__file__).with_name(f"tiny-{head}.yaml")
    return ("--task", "detect", "--recipe", recipe)


def plan(box):
    rectangle = shapely.box(-box[3] / 2, -box[4] / 2, box[3] / 2, box[4] / 2)
    turned = shapely.affinity.rotate(rectangle, box[6], (0, 0), use_radians=True)
    return shapely.affinity.translate(turned, box[0], box[1])


def yard(seed, count=3, turn=np.pi):
    """Points, each one's box or -1, the boxes, and their names."""
    rng = np.random.default_rng(seed)
    points, owners = [np.c_[rng.uniform(0, 6, (500, 2)), np.zeros(500)]], [-1] * 500
    boxes, names = [], []
    for row, corner in enumerate(rng.permutation(4)[:count]):
        names.append(list(SIZES)[(seed + row) % 2])
        size = np.array(SIZES[names[-1]]) * rng.uniform(0.85, 1.15, 3)
        centre = np.r_[
            1.5 + 3 * np.array(divmod(corner, 2)) + rng.uniform(-0.4, 0.4, 2), size[2] / 2
        ]
        yaw = rng.uniform(-turn, turn)
        own = rng.uniform(-1, 1, (150, 3))
        own *= 0.499 * size / abs(own).max(1, keepdims=True)
        c, s = np.cos(yaw), np.sin(yaw)
        points.append(own @ [[c, s, 0], [-s, c, 0], [0, 0, 1]] + centre)
        owners += [row] * 150
        boxes.append([*centre, *size, yaw])
    return np.concatenate(points), np.array(owners), np.reshape(boxes, (-1, 7)), names


def write_boxes(path, boxes, names):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = (" ".join([*map(str, box), name]) for box, name in zip(boxes, names, strict=True))
    path.write_text("\n".join(rows))


def write_yard(path, seed, count=3):
    xyz, _, boxes, names = yard(seed, count)
    write_boxes(write_ply(path, xyz).with_suffix(".txt"), boxes, names)
    return path


def write_yards(folder):
    for split, seeds in (("train", range(24)), ("test", range(100, 108))):
        for seed in seeds:
            write_yard(folder / split / f"{seed}.ply", seed, count=0 if seed % 8 == 7 else 3)
    return folder


def found_in(path):
    rows = json.loads(path.read_text())["boxes"]
    boxes = np.reshape([[*row["centre"], *row["size"], row["yaw"]] for row in rows], (-1, 7))
    return boxes, [row["class"] for row in rows]


def best_ious(truth, found):
    """For each true box, from above."""
    return np.array(
        [
            max(
                (plan(a).intersection(plan(b)).area / plan(a).union(plan(b)).area for b in found),
                default=0,
            )
            for a in truth
        ]
    )


def learnt(note):
    """The boxes of each class, as finetune tells them."""
    counts = note.split("with the boxes of ")[1].split(".\n")[0].split(", ")
    return {count.split(" ", 1)[1]: int(count.split()[0]) for count in counts}
