"""The points of a training tile, with their labels and their heights above the terrain."""

from dataclasses import dataclass, fields
from pathlib import Path

import laspy
import numpy as np
from scipy.interpolate import LinearNDInterpolator
from scipy.spatial import KDTree

# The model's classes. Until a tile is written, VEGETATION stands for all three of its heights.
OTHER, GROUND, LOW_VEGETATION, MEDIUM_VEGETATION, VEGETATION, BUILDING, LOW_NOISE = range(1, 8)
UNLABELLED = 0
NOT_GROUND, NOT_GROUND_OR_BUILDING, OTHER_OR_BUILDING, GROUND_OR_LOW = range(251, 255)
NAMES = {
    UNLABELLED: "unlabelled",
    OTHER: "other",
    GROUND: "ground",
    LOW_VEGETATION: "low vegetation",
    MEDIUM_VEGETATION: "medium vegetation",
    VEGETATION: "high vegetation",
    BUILDING: "building",
    LOW_NOISE: "low noise",
    NOT_GROUND: "any class but ground or low noise",
    NOT_GROUND_OR_BUILDING: "any class but ground, building or low noise",
    OTHER_OR_BUILDING: "any class but 2, 3, 4, 5 or 7",
    GROUND_OR_LOW: "any class but 4, 5, 6 or 7",
}
VEGETATION_HEIGHTS = (0.5, 1.5)  # in metres: where medium and high vegetation begin


@dataclass
class Points:
    """Each member has a row for each point. Lengths are in metres."""

    xy: np.ndarray
    terrain: np.ndarray  # the z of the terrain under the point
    height: np.ndarray  # above the terrain
    code: np.ndarray
    intensity: np.ndarray  # as a rank within the source file, from 0 to 1
    return_number: np.ndarray
    returns: np.ndarray

    def __len__(self) -> int:
        return len(self.code)

    def __getitem__(self, rows: np.ndarray) -> "Points":
        return Points(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __add__(self, other: "Points") -> "Points":
        names = [field.name for field in fields(self)]
        return Points(*(np.concatenate([getattr(self, n), getattr(other, n)]) for n in names))

    @property
    def z(self) -> np.ndarray:
        return np.asarray(self.terrain + self.height)

    def density(self) -> float:
        """Points per square metre, over the 4 m cells that hold any."""
        return len(self) / (16 * len(np.unique(cell_keys(self.xy, 4))))

    def write(self, path: Path, has_intensity: bool = True) -> None:
        las = laspy.create(point_format=6)
        las.header.scales = np.full(3, 0.01)
        las.x, las.y, las.z = self.xy[:, 0], self.xy[:, 1], self.z
        by_height = LOW_VEGETATION + np.digitize(self.height, VEGETATION_HEIGHTS)
        las.classification = np.where(self.code == VEGETATION, by_height, self.code)
        las.intensity = (1 + 1000 * self.intensity.clip(0, 1)).astype(np.uint16) * has_intensity
        las.return_number, las.number_of_returns = self.return_number, self.returns
        las.write(path)


def cell_keys(xy: np.ndarray, side: float) -> np.ndarray:
    """An integer for each point, which the points of one square cell share."""
    cells = np.floor(xy / side).astype(np.int64)
    return np.asarray(cells[:, 1] * 1_000_000 + cells[:, 0])


def terrain_under(xy: np.ndarray, ground: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Interpolates the points `ground` [G, 3]. Returns each z, and whether they surround it."""
    ground = ground[np.unique(cell_keys(ground[:, :2], 0.8), return_index=True)[1]]
    order = np.argsort(cell_keys(xy, 2))  # the interpolator walks from one point to the next
    z = np.empty(len(xy))
    z[order] = LinearNDInterpolator(ground[:, :2], ground[:, 2])(xy[order])
    outside = np.isnan(z)
    z[outside] = ground[KDTree(ground[:, :2]).query(xy[outside])[1], 2]
    return z, ~outside


def log_uniform(low: float, high: float, random: np.random.Generator) -> float:
    return float(low * (high / low) ** random.uniform())


def rotation(angle: float) -> np.ndarray:
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
