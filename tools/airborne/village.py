"""A generated village on a wooded hillside, with its ground truth. The model never trains on it."""

import numpy as np
from landscapes import random_field
from points import GROUND, VEGETATION, Points
from structures import Random, house, vehicle
from towns import Town


def bare_ground(side: float, density: float, random: Random) -> Points:
    count = int(side * side * density)
    xy = random.uniform(0, side, (count, 2))
    hill = 0.16 * side * (1 + np.tanh((xy[:, 1] + 0.3 * xy[:, 0] - 0.95 * side) / (0.3 * side))) / 2
    terrain = hill + 0.4 * random_field(xy, 70, random)
    single = np.ones(count, int)
    return Points(
        xy,
        terrain,
        random.normal(0, 0.03, count),
        GROUND * single,
        random.uniform(0.4, 1, count),
        single,
        single.copy(),
    )


def plant(points: Points, place: np.ndarray, height: float, random: Random) -> Points:
    """Adds a tree or a shrub. A pulse returns from its crown, and may go on to the ground."""
    radius = 0.6 + height * random.uniform(0.2, 0.33)
    offsets = np.hypot(*(points.xy - place).T) / radius
    rows = np.flatnonzero((offsets < 1) & (points.code == GROUND))
    leaves = points[rows]
    depth = random.exponential(0.12 * height, len(rows))
    leaves.height = (height * (0.5 + 0.5 * np.sqrt(1 - offsets[rows] ** 2)) - depth).clip(0.3)
    leaves.code = np.full(len(rows), VEGETATION)
    leaves.intensity = random.uniform(0, 0.5, len(rows))
    passes = random.uniform(size=len(rows)) < 0.55
    leaves.returns = leaves.returns + passes
    points.return_number[rows] += 1
    points.returns[rows] += 1
    return points[np.delete(np.arange(len(points)), rows[~passes])] + leaves


def village(seed: int, side: float = 120, density: float = 10) -> Points:
    random = np.random.default_rng(seed)
    town = Town(bare_ground(side, density, random), random)
    for row, column in np.ndindex(int(0.6 * side // 30), int(side // 28)):
        place = np.array([16 + 28 * column, 16 + 30 * row]) + random.normal(0, 1, 2)
        while (building := house(random)).radius > 14 or building.radius < 7:
            pass
        town.taken.append((place, building.radius))
        town.build(building, place, random.normal(0, 0.1))
    for _ in range(int(side * side / 1200)):
        town.scatter(vehicle(random))

    points = town.points
    for place in random.uniform(0, side, (int(side * side / 45), 2)):
        is_free = all(np.hypot(*(place - other)) > radius + 2 for other, radius in town.taken)
        if is_free and place[1] > 0.62 * side:
            points = plant(points, place, random.uniform(7, 18), random)
        elif is_free and random.uniform() < 0.45:
            points = plant(points, place, float(random.choice([1.2, 1.4, 5, 9])), random)
    return points
