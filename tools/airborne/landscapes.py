"""Changes a tile's vegetation and terrain, and adds the noise of raw data."""

import numpy as np
from points import GROUND, GROUND_OR_LOW, LOW_NOISE, OTHER, VEGETATION, Points, log_uniform
from structures import Random


def random_field(xy: np.ndarray, wavelength: float, random: Random) -> np.ndarray:
    """A smooth random function of x and y, with a standard deviation of 1."""
    waves = 10
    wavenumbers = random.normal(0, 2 * np.pi / wavelength / np.sqrt(2), (2, waves))
    phases = (xy @ wavenumbers + random.uniform(0, 2 * np.pi, waves)).astype(np.float32)
    return np.asarray(np.sin(phases).sum(1) * np.sqrt(2 / waves))


def rescale_vegetation(points: Points, random: Random) -> Points:
    """Turns a forest into scrub, or into a taller forest, by patches."""
    scale = log_uniform(0.12, 1.5, random) * np.exp(0.3 * random_field(points.xy, 60, random))
    rescaled = 0.3 + (points.height - 0.3) * scale.clip(max=1.7)
    points.height = np.where(
        (points.code == VEGETATION) & (points.height > 0.3), rescaled, points.height
    )
    return points


def close_canopy(points: Points, random: Random) -> Points:
    """Lets few pulses through the vegetation, as in a rain forest or a thicket."""
    passes = log_uniform(0.03, 0.4, random) * np.exp(random_field(points.xy, 25, random))
    canopy = np.quantile(points.height, 0.9)
    depth = (1 - points.height / max(canopy, 1)).clip(0, 1)
    is_covered = (points.return_number > 1) | (points.code == VEGETATION)
    kept = np.where(is_covered, passes.clip(max=1) ** depth, np.sqrt(passes))
    return points[random.uniform(size=len(points)) < kept]


def add_undergrowth(points: Points, random: Random) -> Points:
    """Stops most pulses just short of the ground, in patches of ferns, brush or crops."""
    cover = random_field(points.xy, log_uniform(6, 40, random), random) + random.uniform(-0.5, 1)
    clumps = np.exp(0.35 * random_field(points.xy, log_uniform(2, 6, random), random))
    top = log_uniform(0.6, 2.5, random) * clumps * (2 * cover).clip(0, 1)
    height = top * random.beta(random.uniform(1.5, 6), 1.5, len(points))
    is_stopped = random.uniform(size=len(points)) > log_uniform(0.03, 0.5, random)
    is_stopped &= (points.code == GROUND) & (height > 0.08)
    points.height = np.where(is_stopped, height, points.height)
    points.code = np.where(
        is_stopped, np.where(height < 0.25, GROUND_OR_LOW, VEGETATION), points.code
    )
    return points


def roughen_terrain(points: Points, random: Random) -> Points:
    """Adds hummocks, and gullies with sharp ridges between them."""
    for wavelength in (log_uniform(4, 12, random), log_uniform(20, 70, random)):
        field = random_field(points.xy, wavelength, random)
        shape = random.choice([-1, 1]) * np.abs(field) if random.uniform() < 0.5 else field
        points.terrain = points.terrain + wavelength * random.uniform(0, 0.05) * shape
    return points


def add_terraces(points: Points, random: Random) -> Points:
    """Adds banks and cliffs along winding lines, so that not every step is taken for a wall."""
    for _ in range(random.integers(1, 4)):
        angle = random.uniform(0, 2 * np.pi)
        across = (points.xy - points.xy[random.integers(len(points))]) @ [
            np.cos(angle),
            np.sin(angle),
        ]
        across += random.uniform(0, 6) * random_field(points.xy, 70, random)
        rise = log_uniform(0.7, 10, random)
        run = rise * log_uniform(0.15, 1.5, random)
        points.terrain = points.terrain + rise * (across / run).clip(0, 1)
    return points


def add_noise(points: Points, random: Random) -> Points:
    """Adds multipath returns below the ground, singly and in clusters, and returns from the air."""
    ground = np.flatnonzero(points.code == GROUND)
    if len(ground) == 0:
        return points
    sources = random.choice(ground, 1 + int(len(points) * log_uniform(5e-5, 3e-3, random)))
    sizes = np.where(
        random.uniform(size=len(sources)) < 0.12, random.geometric(0.1, len(sources)), 1
    )
    depths = np.exp(random.uniform(np.log(1), np.log(60), len(sources)))
    low = points[np.repeat(sources, sizes)]
    low.xy = low.xy + random.normal(0, random.uniform(0.2, 1.2), low.xy.shape)
    low.height = -np.repeat(depths, sizes) * random.normal(1, 0.04, len(low))
    low.code = np.full(len(low), LOW_NOISE)
    low.intensity = low.intensity * random.uniform(size=len(low)) ** random.choice([0, 2])

    high = points[random.choice(ground, random.integers(2) * (1 + len(sources) // 3))]
    high.height = points.height.max() + 5 + random.exponential(30, len(high))
    high.code = np.full(len(high), OTHER)
    return points + low + high
