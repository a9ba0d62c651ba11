"""Nearest-neighbour baselines: each test shape copies the labels of the nearest training shape.

    python bench/nearest_shape.py FOLDER [SPLIT] [--task classify|parts] [--rotate]

FOLDER holds {train,SPLIT}_{points,labels}.npy, and for parts also {train,SPLIT}_parts.npy.

classify  Shapes are compared by their 10 x 10 x 10 occupancy grids. The score is the accuracy.
parts     Shapes of the same class are compared by Chamfer distance, and each point takes the part
          of its nearest point. The score is the instance mIoU.

Each is measured twice: with the shapes as they are stored, and aligned to their principal axes.
The axes have no direction, so the best of the four rotations that reverse them is used.
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

Points = NDArray[np.float64]
Labels = NDArray[np.int64]
AXIS_SIGNS = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
GRID = 10


def normalised(points: Points, on_axes: bool) -> Points:
    """Centres a shape, optionally aligns it to its principal axes, and fits it in a unit sphere."""
    centred: Points = points - points.mean(0)
    if on_axes:
        axes = np.linalg.eigh(centred.T @ centred)[1]
        centred = centred @ (axes * np.sign(np.linalg.det(axes)))
    return centred / float(np.linalg.norm(centred, axis=1).max())


def read_shapes(folder: Path, split: str, on_axes: bool, rotate: bool) -> list[Points]:
    shapes = np.load(folder / f"{split}_points.npy").astype(float)
    if rotate:
        rng = np.random.default_rng(int(split != "train"))
        shapes = shapes @ Rotation.random(len(shapes), rng).as_matrix()
    return [normalised(points, on_axes) for points in shapes]


def occupancy(shapes: list[Points]) -> NDArray[np.float32]:
    """Returns [shapes, GRID ** 3], with 1 in each cell that holds a point."""
    grids = np.zeros((len(shapes), GRID**3), np.float32)
    for grid, points in zip(grids, shapes, strict=True):
        cells = np.minimum(((points + 1) / 2 * GRID).astype(int), GRID - 1)
        grid[cells @ [GRID * GRID, GRID, 1]] = 1
    return grids


def accuracy(folder: Path, split: str, on_axes: bool, rotate: bool) -> float:
    train = occupancy(read_shapes(folder, "train", on_axes, rotate))
    shapes = read_shapes(folder, split, on_axes, rotate)
    distances = []  # Hamming distances, [test shapes, training shapes] for each rotation
    for signs in AXIS_SIGNS if on_axes else AXIS_SIGNS[:1]:
        test = occupancy([points * signs for points in shapes])
        distances.append(test.sum(1)[:, None] + train.sum(1) - 2 * test @ train.T)
    predicted = np.load(folder / "train_labels.npy")[np.min(distances, 0).argmin(1)]
    return 100 * float(np.mean(predicted == np.load(folder / f"{split}_labels.npy")))


def nearest_parts(shape: Points, candidates: list[tuple[Points, Labels]], on_axes: bool) -> Labels:
    """Returns a part for each point of `shape`, copied from the nearest of the candidates."""
    best, labels = np.inf, candidates[0][1]
    for signs in AXIS_SIGNS if on_axes else AXIS_SIGNS[:1]:
        rotated = KDTree(shape * signs)
        for points, parts in candidates:
            forward, rows = KDTree(points).query(rotated.data)
            distance = np.mean(forward**2) + np.mean(rotated.query(points)[0] ** 2)
            if distance < best:
                best, labels = distance, parts[rows]
    return labels


def instance_miou(folder: Path, split: str, on_axes: bool, rotate: bool) -> float:
    def read(name: str) -> list[tuple[Points, int, Labels]]:
        labels = (np.load(folder / f"{name}_{kind}.npy") for kind in ("labels", "parts"))
        return list(zip(read_shapes(folder, name, on_axes, rotate), *labels, strict=True))

    train, ious = read("train"), []
    for shape, category, truth in read(split):
        candidates = [(points, parts) for points, other, parts in train if other == category]
        predicted = nearest_parts(shape, candidates, on_axes)
        category_parts = np.unique([parts for _, parts in candidates])
        masks = [(truth == part, predicted == part) for part in category_parts]
        ious.append(
            np.mean([(a & b).sum() / (a | b).sum() if (a | b).any() else 1 for a, b in masks])
        )
    return 100 * float(np.mean(ious))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="the folder of arrays")
    parser.add_argument("split", nargs="?", default="test", help="the split to score")
    parser.add_argument("--task", choices=["classify", "parts"], default="parts")
    parser.add_argument("--rotate", action="store_true", help="rotate every shape at random first")
    arguments = parser.parse_args()
    score = accuracy if arguments.task == "classify" else instance_miou
    for name, on_axes in (("as stored", False), ("on their principal axes", True)):
        print(f"{name}: {score(arguments.folder, arguments.split, on_axes, arguments.rotate):.1f}")


if __name__ == "__main__":
    main()
