"""Makes the training tiles of builtin:airborne from the labelled sites.

Each tile is a square of one site, at a random density. Many get other vegetation, other terrain,
buildings or noise. All have the same codes, which OUT/classes.txt names.
"""

import argparse
from pathlib import Path

import landscapes
import numpy as np
from points import GROUND, NAMES, Points, log_uniform
from sites import FOREST, SITES, Site, read_site
from structures import Random, Structure
from towns import build_town, real_buildings

POINTS_OF_TILE = 70_000
LOWEST_DENSITY = 1.6  # points per square metre


def cut_tile(source: Points, source_density: float, random: Random) -> Points:
    """A random square, thinned to a random density. The lower that is, the wider the square."""
    density = source_density
    if random.uniform() < (0.85 if source_density > 15 else 0.4):
        density = log_uniform(min(LOWEST_DENSITY, density), density, random)
    half = min(np.sqrt(POINTS_OF_TILE / density), 160) / 2
    low, high = source.xy.min(0), source.xy.max(0)
    inset = np.minimum(0.8 * half, (high - low) / 2)
    centre = np.minimum(
        np.maximum(source.xy[random.integers(len(source))], low + inset), high - inset
    )
    rows = np.flatnonzero((np.abs(source.xy - centre) < half).all(1))
    tile = source[rows[random.uniform(size=len(rows)) < density / source_density]]
    tile.xy -= tile.xy.min(0)
    return tile


def vary(tile: Points, site: Site, real: list[Structure], random: Random) -> Points:
    def chance(probability: float) -> bool:
        return bool(random.uniform() < probability)

    is_forest = site.codes.items() >= FOREST.items()
    if is_forest and chance(0.35):
        tile = landscapes.rescale_vegetation(tile, random)
    if is_forest and chance(0.3):
        tile = landscapes.close_canopy(tile, random)
    if chance(0.45 if is_forest else 0.15):
        tile = landscapes.add_undergrowth(tile, random)
    if is_forest and chance(0.4):
        tile = landscapes.roughen_terrain(tile, random)
    if is_forest and chance(0.2):
        tile = landscapes.add_terraces(tile, random)
    if site.takes_buildings and chance(0.25 if is_forest else 0.5):
        tile = build_town(tile, real, random)
    if chance(0.3):  # an older sensor, or flight strips that do not quite match
        tile.terrain = tile.terrain + random.normal(0, random.uniform(0.02, 0.07), len(tile))
    return landscapes.add_noise(tile, random) if chance(0.4) else tile


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds surveys/train, aerial and aerial-sites")
    parser.add_argument("out", type=Path)
    parser.add_argument("--points", type=int, default=90_000_000, help="in all tiles together")
    parser.add_argument("--leave-out", nargs="*", default=[], choices=[site.name for site in SITES])
    args = parser.parse_args()

    sites = {site: read_site(args.data, site) for site in SITES if site.name not in args.leave_out}
    real = [each for files in sites.values() for file in files for each in real_buildings(file)]
    args.out.mkdir(parents=True)
    lines = [f"{code} {name}\n" for code, name in NAMES.items()]
    (args.out / "classes.txt").write_text("".join(lines))

    for site, files in sites.items():
        random = np.random.default_rng(list(site.name.encode()))
        wanted = args.points * site.share / sum(other.share for other in sites)
        densities = [file.density() for file in files]
        areas = np.array([len(file) for file in files]) / densities
        tiles = written = 0
        while written < wanted:
            row = random.choice(len(files), p=areas / areas.sum())
            tile = vary(cut_tile(files[row], densities[row], random), site, real, random)
            if np.mean(tile.code == GROUND) > 0.85 and random.uniform() < 0.75:
                continue  # bare fields teach little
            tile.write(args.out / f"{site.name}-{tiles}.las", np.ptp(files[row].intensity) > 0)
            tiles, written = tiles + 1, written + len(tile)
        print(f"{site.name}: {tiles} tiles, {written} points", flush=True)


if __name__ == "__main__":
    main()
