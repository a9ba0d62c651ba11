"""The yardstick for parts: each test shape copies its labels from the nearest training shape.

    python bench/nearest_shape.py FOLDER_OF_ARRAYS [SPLIT]

The nearest is that of the same class by Chamfer distance, and each point takes its nearest point's
part. It is measured as the shapes lie, and on their principal axes in the best of four turns.
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

Points = NDArray[np.float64]
Labels = NDArray[np.int64]
TURNS = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])


def posed(points: Points, on_axes: bool) -> Points:
    centred: Points = points - points.mean(0)
    if on_axes:
        axes = np.linalg.eigh(centred.T @ centred)[1]
        centred = centred @ (axes * np.sign(np.linalg.det(axes)))
    return centred / float(np.linalg.norm(centred, axis=1).max())


def copied(shape: Points, known: list[tuple[Points, Labels]], on_axes: bool) -> Labels:
    best, labels = np.inf, known[0][1]
    for turn in TURNS if on_axes else TURNS[:1]:
        turned = KDTree(shape * turn)
        for points, parts in known:
            there, rows = KDTree(points).query(turned.data)
            distance = np.mean(there**2) + np.mean(turned.query(points)[0] ** 2)
            if distance < best:
                best, labels = distance, parts[rows]
    return labels


def instance_miou(folder: Path, split: str, on_axes: bool) -> float:
    def read(name: str) -> list[tuple[Points, int, Labels]]:
        arrays = (np.load(folder / f"{name}_{kind}.npy") for kind in ("points", "labels", "parts"))
        return [(posed(p.astype(float), on_axes), c, q) for p, c, q in zip(*arrays, strict=True)]

    train, ious = read("train"), []
    for shape, category, truth in read(split):
        known = [(points, parts) for points, other, parts in train if other == category]
        said = copied(shape, known, on_axes)
        sets = [(truth == part, said == part) for part in np.unique([parts for _, parts in known])]
        ious.append(
            np.mean([(a & b).sum() / (a | b).sum() if (a | b).any() else 1 for a, b in sets])
        )
    return 100 * float(np.mean(ious))


if __name__ == "__main__":
    for name, on_axes in (("as they lie", False), ("on their principal axes", True)):
        score = instance_miou(Path(sys.argv[1]), (sys.argv[2:] or ["test"])[0], on_axes)
        print(f"{name}: {score:.1f}")
