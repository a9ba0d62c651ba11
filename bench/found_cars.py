"""Counts the KITTI cars with enough points that a detector has found (its recall).

    python bench/found_cars.py KITTI PREDICTIONS

PREDICTIONS is a folder of the JSON files that `pointveil predict` wrote. The script reads KITTI and
computes bird's-eye-view IoU without pointveil, so it also checks our reader and our geometry.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import shapely

MIN_POINTS, MIN_IOU = 20, 0.7


def footprint(centre: Any, size: Any, yaw: float) -> Any:
    rectangle = shapely.box(-size[0] / 2, -size[1] / 2, size[0] / 2, size[1] / 2)
    turned = shapely.affinity.rotate(rectangle, yaw, (0, 0), use_radians=True)
    return shapely.affinity.translate(turned, centre[0], centre[1])


def cars_in(training: Path, frame: str) -> list[tuple[Any, int]]:
    """Returns the footprint of each car in a frame, with the number of points in its box."""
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
        bottom_centre = np.linalg.solve(to_camera[:, :3], location - to_camera[:, 3])
        if kind == "Car":
            car = footprint(bottom_centre, (length, width), -rotation - np.pi / 2)
            inside = (
                shapely.contains_xy(car, x, y)
                & (z > bottom_centre[2])
                & (z < bottom_centre[2] + height)
            )
            cars.append((car, int(inside.sum())))
    return cars


def main() -> None:
    kitti, predictions = map(Path, sys.argv[1:])
    for split in ("train", "val"):
        found, predicted_count = [], 0
        for frame in (kitti / f"ImageSets/{split}.txt").read_text().split():
            boxes = json.loads(next(predictions.rglob(f"{frame}.json")).read_text())["boxes"]
            footprints = [
                footprint(b["centre"], b["size"], b["yaw"]) for b in boxes if b["class"] == "Car"
            ]
            predicted_count += len(footprints)
            for car, points in cars_in(kitti / "training", frame):
                ious = [car.intersection(p).area / car.union(p).area for p in footprints]
                found += [max(ious, default=0) >= MIN_IOU] * (points >= MIN_POINTS)
        print(f"{split}: {sum(found)} of {len(found)} cars found, with {predicted_count} boxes")


if __name__ == "__main__":
    main()
