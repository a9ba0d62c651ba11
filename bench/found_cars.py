"""found_cars.py KITTI PREDICTIONS: the share of well-seen cars that predict's JSON files find.

It reads KITTI and measures overlaps by itself, so it also checks our reader and our geometry.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import shapely

FEWEST_POINTS, LEAST_IOU = 20, 0.7


def plan(centre: Any, size: Any, yaw: float) -> Any:
    rectangle = shapely.box(-size[0] / 2, -size[1] / 2, size[0] / 2, size[1] / 2)
    turned = shapely.affinity.rotate(rectangle, yaw, (0, 0), use_radians=True)
    return shapely.affinity.translate(turned, centre[0], centre[1])


def cars_in(training: Path, frame: str) -> list[tuple[Any, int]]:
    """Each one's plan, and its points."""
    lines = (training / f"calib/{frame}.txt").read_text().strip().splitlines()
    matrices = {
        key: np.array(v.split(), float).reshape(3, -1) for key, v in (x.split(":") for x in lines)
    }
    to_camera = matrices["R0_rect"] @ matrices["Tr_velo_to_cam"]
    x, y, z, _ = np.fromfile(training / f"velodyne/{frame}.bin", np.float32).reshape(-1, 4).T
    cars = []
    for kind, *values in map(
        str.split, (training / f"label_2/{frame}.txt").read_text().splitlines()
    ):
        height, width, length, *location, rotation = map(float, values[7:14])
        foot = np.linalg.solve(to_camera[:, :3], location - to_camera[:, 3])
        if kind == "Car":
            car = plan(foot, (length, width), -rotation - np.pi / 2)
            inside = shapely.contains_xy(car, x, y) & (z > foot[2]) & (z < foot[2] + height)
            cars.append((car, int(inside.sum())))
    return cars


def main() -> None:
    kitti, predictions = map(Path, sys.argv[1:])
    for split in ("train", "val"):
        found, claimed = [], 0
        for frame in (kitti / f"ImageSets/{split}.txt").read_text().split():
            boxes = json.loads(next(predictions.rglob(f"{frame}.json")).read_text())["boxes"]
            plans = [plan(b["centre"], b["size"], b["yaw"]) for b in boxes if b["class"] == "Car"]
            claimed += len(plans)
            for car, points in cars_in(kitti / "training", frame):
                ious = [car.intersection(p).area / car.union(p).area for p in plans]
                found += [max(ious, default=0) >= LEAST_IOU] * (points >= FEWEST_POINTS)
        print(f"{split}: {sum(found)} of {len(found)} cars found, with {claimed} boxes")


if __name__ == "__main__":
    main()
