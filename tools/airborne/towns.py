"""Builds on a tile: real buildings from other sites, generated ones, vehicles and gardens."""

from collections.abc import Iterator

import numpy as np
from points import BUILDING, GROUND, OTHER, Points, cell_keys, log_uniform, rotation
from scipy import ndimage
from scipy.spatial import KDTree
from structures import (
    Random,
    Scanner,
    Structure,
    city_block,
    dense_crown,
    fence,
    hall,
    hedge,
    house,
    vehicle,
)


def real_buildings(points: Points) -> Iterator[Structure]:
    """Cuts out each labelled building. Its roof at any place is that of the nearest roof point."""
    walls_and_roofs = points[(points.code == BUILDING) & (points.height > 1.8)]
    if len(walls_and_roofs) == 0:
        return
    by_height = walls_and_roofs[np.argsort(-walls_and_roofs.z)]
    roofs = by_height[np.unique(cell_keys(by_height.xy, 0.25), return_index=True)[1]]
    cells = tuple(roofs.xy.astype(int).T)
    footprints = np.zeros([axis.max() + 1 for axis in cells], bool)
    footprints[cells] = True
    numbers = ndimage.label(footprints)[0][cells]
    for number in np.flatnonzero(np.bincount(numbers) >= 150):
        roof = roofs[numbers == number]
        xy = roof.xy - roof.xy.mean(0)
        tree, heights = KDTree(xy), np.append(roof.z - np.median(roof.terrain), np.nan)

        def height_at(at: np.ndarray, tree: KDTree = tree, z: np.ndarray = heights) -> np.ndarray:
            return np.asarray(z[tree.query(at, distance_upper_bound=0.45)[1]])

        if (radius := float(np.hypot(*xy.T).max())) < 45:
            yield Structure(radius, height_at)


class Town:
    """A tile that is being built on."""

    def __init__(self, points: Points, random: Random) -> None:
        self.points = points
        self.random = random
        self.scanner = Scanner.random(random)
        self.grid_angle = random.uniform(0, np.pi)
        self.taken: list[tuple[np.ndarray, float]] = []

    def build(self, structure: Structure, place: np.ndarray, angle: float) -> None:
        is_near = np.abs(self.points.xy - place).max(1) < 1.15 * structure.radius + 2
        around = self.points[is_near]
        around.xy = (around.xy - place) @ rotation(angle)
        under = around[~np.isnan(structure.roof(around.xy))]
        if len(under) < 3 or (under.code == BUILDING).any():
            return
        # On a slope, the uphill side of a building is dug in.
        base = float(np.quantile(under.terrain, self.random.uniform(0.6, 1)))
        if np.ptp(under.terrain) > {BUILDING: 7, OTHER: 0.6}.get(structure.code, 2):
            return
        scanned = self.scanner.scan(structure, around, base, self.random)
        scanned.xy = scanned.xy @ rotation(-angle) + place
        self.points = self.points[~is_near] + scanned

    def scatter(self, structure: Structure, is_open: bool = False) -> None:
        """Builds at a free place, if one is found. With `is_open`, not under trees."""
        for row in self.random.integers(len(self.points), size=10):
            place = self.points.xy[row].copy()
            is_bare = self.points.code[row] == GROUND and self.points.returns[row] == 1
            is_free = all(
                np.hypot(*(place - other)) > 0.8 * (structure.radius + radius)
                for other, radius in self.taken
            )
            if is_free and (is_bare or not is_open):
                self.taken.append((place, structure.radius))
                turn = self.random.integers(4) * np.pi / 2 + self.random.normal(0, 0.15)
                self.build(structure, place, self.grid_angle + turn)
                return

    def add_city_blocks(self) -> None:
        half, street = self.random.uniform(14, 40, 2), self.random.uniform(6, 22)
        height = log_uniform(7, 45, self.random)
        centre = self.points.xy.mean(0)
        for block in np.ndindex(7, 7):
            offset = (np.array(block) - 3) * (2 * half + street) @ rotation(-self.grid_angle)
            if np.abs(offset).max() < np.ptp(self.points.xy) / 2 and self.random.uniform() < 0.9:
                self.taken.append((centre + offset, float(half.max())))
                self.build(city_block(half, height, self.random), centre + offset, self.grid_angle)


def build_town(points: Points, real: list[Structure], random: Random) -> Points:
    town = Town(points, random)
    hectares = len(points) / points.density() / 10_000
    is_level = np.ptp(points.terrain) < 15
    kind = random.choice(
        ["suburb", "industry", "city"], p=[0.75, 0.15, 0.1] if is_level else [1, 0, 0]
    )
    if kind == "city":
        town.add_city_blocks()
    for _ in range(random.poisson(2.5 * hectares) if kind == "industry" else 0):
        town.scatter(hall(random))
    for _ in range(
        random.poisson(hectares * (log_uniform(5, 30, random) if kind == "suburb" else 3))
    ):
        town.scatter(real[random.integers(len(real))] if random.uniform() < 0.3 else house(random))
    for _ in range(random.poisson(hectares * random.uniform(0, 16))):
        town.scatter(vehicle(random), is_open=True)
    town.taken = [(place, radius / 2) for place, radius in town.taken]  # gardens touch their houses
    for _ in range(random.poisson(hectares * random.uniform(0, 50))):
        kinds = [fence, hedge, dense_crown, dense_crown, dense_crown]
        town.scatter(kinds[random.integers(len(kinds))](random), is_open=True)
    return town.points
