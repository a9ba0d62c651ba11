"""Buildings, vehicles and garden plants as height fields, and how a lidar would see them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from points import BUILDING, OTHER, VEGETATION, Points, cell_keys, log_uniform

Random = np.random.Generator


@dataclass
class Structure:
    """A solid about the origin."""

    radius: float
    roof: Callable[[np.ndarray], np.ndarray]  # the heights [N] at xy [N, 2], or NaN beside it
    code: int = BUILDING
    penetration: float = 0  # the mean depth of a return within it


@dataclass
class Wing:
    """A rectangular part of a building, with a flat, shed, gable, hip or barrel roof."""

    centre: np.ndarray
    half: np.ndarray  # half its length and half its width
    eaves: float
    shape: str = "flat"
    pitch: float = 0
    parapet: float = 0

    def roof(self, xy: np.ndarray) -> np.ndarray:
        offset = xy - self.centre
        to_edge = self.half - np.abs(offset)
        narrow = int(np.argmin(self.half))
        across, half_width = offset[:, narrow], self.half[narrow]
        rise = {
            "flat": lambda: 0.02 * to_edge[:, narrow] + self.parapet * (to_edge.min(1) < 0.4),
            "shed": lambda: self.pitch / 3 * (across + half_width),
            "gable": lambda: self.pitch * to_edge[:, narrow],
            "hip": lambda: self.pitch * to_edge.min(1),
            "barrel": lambda: self.pitch * (half_width**2 - across**2) / (1.5 * half_width),
            "sawtooth": lambda: self.pitch * (across % 6),
        }[self.shape]()
        return np.where(to_edge.min(1) >= 0, self.eaves + rise, np.nan)


def of_wings(wings: list[Wing], code: int = BUILDING) -> Structure:
    radius = max(float(np.hypot(*(np.abs(wing.centre) + wing.half))) for wing in wings)
    return Structure(radius, lambda xy: np.fmax.reduce([wing.roof(xy) for wing in wings]), code)


def rooftop_units(wing: Wing, count: int, random: Random) -> list[Wing]:
    """Chimneys, vents and stair heads."""
    places = wing.centre + 0.75 * wing.half * random.uniform(-1, 1, (count, 2))
    sides = np.minimum(wing.half / 5, random.uniform(0.3, 2.5, (count, 2)))
    tops = wing.roof(places) + random.uniform(0.4, 2.5, count)
    return [Wing(*unit) for unit in zip(places, sides, tops, strict=True)]


def house(random: Random) -> Structure:
    """A shed, a house or a villa, with extensions and porches."""
    half = log_uniform(1.8, 9, random) * random.uniform([1, 0.6], [1.7, 1])
    eaves = random.uniform(2.1, 3.5) + 2.8 * random.binomial(3, 0.2) * (half[1] > 3)
    shape = str(random.choice(["gable", "hip", "flat", "shed"], p=[0.37, 0.37, 0.16, 0.1]))
    pitch = random.uniform(0.15, 0.7) if random.uniform() < 0.65 else random.uniform(0.7, 1.6)
    wings = [Wing(np.zeros(2), half, eaves, shape, pitch)]
    for _ in range(random.integers(4)):
        place, size = half * random.uniform(-1.1, 1.1, 2), half[1] * random.uniform(0.4, 1.1, 2)
        lean_to = Wing(place, size, random.uniform(2.1, 3), "flat")
        wings.append(lean_to if random.uniform() < 0.4 else Wing(place, size, eaves, shape, pitch))
    for _ in range(random.integers(5) if pitch > 0.7 and shape != "flat" else 0):
        place = half * [random.uniform(-0.7, 0.7), random.choice([-0.5, 0.5])]
        dormer = np.array([random.uniform(0.6, 1.5), 0.35 * half[1]])
        wings.append(Wing(place, dormer, eaves + 0.65 * pitch * half[1], "gable", 0.5))
    return of_wings(wings + rooftop_units(wings[0], random.binomial(2, 0.2), random))


def hall(random: Random) -> Structure:
    """A warehouse, a school or a shop: wide, low, and mostly flat."""
    half = log_uniform(8, 35, random) * random.uniform([1, 0.5], [1.6, 1])
    shapes = ["flat", "gable", "barrel", "sawtooth"]
    shape = str(random.choice(shapes, p=[0.55, 0.3, 0.08, 0.07]))
    eaves, pitch = log_uniform(3, 14, random), log_uniform(0.04, 0.35, random)
    wings = [Wing(np.zeros(2), half, eaves, shape, pitch, float(random.choice([0, 0.4, 1])))]
    for _ in range(random.integers(3)):
        place, size = half * random.uniform(-1, 1, 2), half * random.uniform(0.2, 0.6, 2)
        wings.append(Wing(place, size, max(2.8, eaves * random.uniform(0.5, 1.5))))
    return of_wings(wings + rooftop_units(wings[0], int(random.choice([0, 4, 15])), random))


def city_block(half: np.ndarray, typical_height: float, random: Random) -> Structure:
    """Adjoining buildings of different heights, with yards between them."""
    lots = np.maximum(1, 2 * half // random.uniform(9, 35, 2)).astype(int)
    wings: list[Wing] = []
    for lot in np.ndindex(*lots):
        if wings and random.uniform() < 0.12:
            continue
        size, eaves = half / lots, max(3.0, typical_height * random.lognormal(0, 0.45))
        shape = "flat" if eaves > 25 or random.uniform() < 0.6 else "gable"
        centre = size * (2 * np.array(lot) + 1) - half
        wing = Wing(
            centre, size, eaves, shape, random.uniform(0.3, 1), float(random.choice([0, 0.9]))
        )
        wings += [wing, *rooftop_units(wing, int(random.integers(4)), random)]
        if eaves > 25 and random.uniform() < 0.5:
            wings.append(Wing(centre, size * random.uniform(0.5, 0.8), 1.4 * eaves))
    return of_wings(wings)


def vehicle(random: Random) -> Structure:
    if random.uniform() < 0.1:
        lorry = Wing(np.zeros(2), np.array([random.uniform(2.7, 7), 1.2]), random.uniform(2.2, 3.8))
        return of_wings([lorry], OTHER)
    half, height = random.uniform([1.9, 0.8], [2.6, 0.95]), random.uniform(1.35, 1.85)
    cabin = Wing(np.array([0.3, 0]), half * [0.55, 0.85], height)
    return of_wings([Wing(np.zeros(2), half, 0.62 * height), cabin], OTHER)


def fence(random: Random) -> Structure:
    half = np.array([random.uniform(4, 14), random.uniform(0.05, 0.2)])
    return of_wings([Wing(np.zeros(2), half, random.uniform(1, 2.2))], OTHER)


def hedge(random: Random) -> Structure:
    half = random.uniform([3, 0.4], [12, 1.4])
    box = of_wings([Wing(np.zeros(2), half, log_uniform(1, 4, random))])
    return Structure(box.radius, box.roof, VEGETATION, random.uniform(0.1, 0.5))


def dense_crown(random: Random) -> Structure:
    """A shrub or a tree of several lobes, which no pulse passes through."""
    radius = log_uniform(1, 6, random)
    lobes = random.normal(0, 0.4 * radius, (random.integers(2, 9), 2))
    widths = radius * random.uniform(0.35, 0.7, len(lobes))
    tops = radius * random.uniform(0.7, 2) * random.uniform(0.7, 1.1, len(lobes))

    def roof(xy: np.ndarray) -> np.ndarray:
        squares = ((xy[:, None] - lobes) ** 2).sum(2) / widths**2
        domes = tops * (0.55 + 0.45 * np.sqrt(np.where(squares < 1, 1 - squares, np.nan)))
        return np.asarray(np.fmax.reduce(domes, axis=1))

    reach = float((np.hypot(*lobes.T) + widths).max())
    return Structure(reach, roof, VEGETATION, random.uniform(0.15, 0.7))


@dataclass
class Scanner:
    """What varies between flights."""

    noise: float  # the standard deviation of a range, in metres
    lean: np.ndarray  # how far a beam moves in x and y for each metre that it descends

    @staticmethod
    def random(random: Random) -> "Scanner":
        return Scanner(
            log_uniform(0.01, 0.07, random), random.normal(0, log_uniform(0.05, 0.3, random), 2)
        )

    def scan(self, structure: Structure, around: Points, base: float, random: Random) -> Points:
        """Stands the structure at the origin of `around`, at the height `base`.

        The pulses that ended there now end on its roof or walls, so the scan pattern stays real.
        """
        roof = base + structure.roof(around.xy)
        pulses = around[around.return_number >= around.returns]
        top = base + float(np.nanmax(roof - base, initial=0))

        # Each pulse descends along its beam, and stops where it first meets the solid.
        hit_z = base + structure.roof(pulses.xy)
        lean = self.lean * random.choice([1, -1], (len(pulses), 1), p=[0.75, 0.25])
        beside = np.flatnonzero(np.isnan(hit_z))
        for fraction in random.uniform(0, 0.5) + np.array([0.5, 0]):
            z = base + (top - base) * (fraction + random.uniform(-0.25, 0.25, len(beside))).clip(0)
            xy = pulses.xy[beside] - lean[beside] * (z - base)[:, None]
            meets = (base + structure.roof(xy) > z) & (z > pulses.terrain[beside] + 0.3)
            pulses.xy[beside[meets]] = self.on_wall(structure, pulses.xy[beside[meets]], xy[meets])
            hit_z[beside[meets]] = z[meets]
            beside = beside[~meets]

        is_hit = hit_z > pulses.terrain + 0.3
        hits = pulses[is_hit]
        hits.height = hit_z[is_hit] - hits.terrain + random.normal(0, self.noise, len(hits))
        hits.height = (hits.height - random.exponential(structure.penetration, len(hits))).clip(0.3)
        hits.code = np.full(len(hits), structure.code)
        hits.intensity = random.normal(random.uniform(), random.uniform(0.03, 0.2), len(hits))
        hits.return_number = np.ones_like(hits.return_number)
        hits.returns = np.ones_like(hits.returns)

        is_hidden = roof > around.terrain + 0.3
        is_hidden[np.flatnonzero(around.return_number >= around.returns)[is_hit]] = True
        return self.with_edges_and_branches(structure, around, roof, is_hidden, hits, random)

    @staticmethod
    def on_wall(structure: Structure, outside: np.ndarray, inside: np.ndarray) -> np.ndarray:
        """Bisects between points outside and inside the footprint."""
        for _ in range(5):
            middle = (outside + inside) / 2
            is_outside = np.isnan(structure.roof(middle))[:, None]
            outside, inside = (
                np.where(is_outside, middle, outside),
                np.where(is_outside, inside, middle),
            )
        return inside

    @staticmethod
    def with_edges_and_branches(
        structure: Structure,
        around: Points,
        roof: np.ndarray,
        is_hidden: np.ndarray,
        hits: Points,
        random: Random,
    ) -> Points:
        """Splits the pulses at a roof's edge, and lets trees overhang it."""
        is_split = np.isnan(structure.roof(hits.xy + random.normal(0, 0.2, hits.xy.shape)))
        hits.returns[is_split] = 2
        outwards = around.xy / np.hypot(*around.xy.T).clip(0.1)[:, None]
        near_edge = np.isnan(structure.roof(around.xy + random.choice([0.5, 2, 4]) * outwards))
        overhangs = is_hidden & near_edge & (around.z > roof + 0.7) & (around.code != BUILDING)
        under = np.isin(cell_keys(hits.xy, 0.7), cell_keys(around.xy[overhangs], 0.7))
        hits.return_number[under] = hits.returns[under] = 2
        hits = hits[~under | (random.uniform(size=len(hits)) < 0.6)]
        return around[~is_hidden | overhangs] + hits
