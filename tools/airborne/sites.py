"""The labelled sites, and what their producers' codes mean."""

from dataclasses import dataclass
from pathlib import Path

import laspy
import numpy as np
from points import (
    BUILDING,
    GROUND,
    GROUND_OR_LOW,
    LOW_NOISE,
    NOT_GROUND,
    NOT_GROUND_OR_BUILDING,
    OTHER,
    OTHER_OR_BUILDING,
    UNLABELLED,
    VEGETATION,
    Points,
    terrain_under,
)
from scipy.stats import rankdata

US_SURVEY_FOOT = 1200 / 3937

# From a producer's code to ours. Code 2 is always ground, and any other code is unlabelled.
Codes = dict[int, int]
FOREST = dict.fromkeys((0, 1, 3, 4, 5), VEGETATION) | {7: LOW_NOISE}
GROUND_ONLY = {1: NOT_GROUND, 7: LOW_NOISE, 18: OTHER}
KENTUCKY = {1: NOT_GROUND, 17: NOT_GROUND}  # 17 is the overlap of flight strips
AHN = {1: NOT_GROUND_OR_BUILDING, 6: BUILDING, 26: OTHER}
IGN = {1: OTHER, 3: VEGETATION, 4: VEGETATION, 5: VEGETATION, 6: BUILDING, 17: OTHER, 64: OTHER}
IGN_WITH_ROOFS_IN_1 = IGN | {1: OTHER_OR_BUILDING}


@dataclass(eq=False)
class Site:
    folder: str
    codes: Codes
    share: float  # of the training points, relative to the other sites
    takes_buildings: bool = True  # false where it is built up already
    metres: float = 1  # in the files' unit

    @property
    def name(self) -> str:
        return self.folder.removeprefix("surveys/train/").removesuffix("/train")


def survey(name: str, codes: Codes, share: float, takes_buildings: bool = True) -> Site:
    metres = US_SURVEY_FOOT if name.startswith("us-ky") else 1
    return Site(f"surveys/train/{name}", codes, share, takes_buildings, metres)


SITES = [
    Site("aerial/train", IGN, 4, takes_buildings=False),
    Site("aerial-sites/train", IGN, 9),
    survey("ca-nrcan-bc", FOREST, 6),
    survey("ca-nrcan-quebec", FOREST | {18: OTHER}, 2),
    survey("de-nrw-291-5744", GROUND_ONLY | {17: OTHER, 20: NOT_GROUND}, 3),
    survey("fr-l93-0484-6633", IGN, 2),
    survey("fr-l93-0870-6618", {1: NOT_GROUND, 6: BUILDING}, 0.5, takes_buildings=False),
    survey("fr-l93-0949-6716", IGN, 0.3),
    survey("fr-yvelines", IGN_WITH_ROOFS_IN_1, 3.5),
    survey("nl-achterhoek", AHN, 2),
    survey("nl-amsterdam-centre", AHN, 0.4, takes_buildings=False),
    survey("nl-amsterdam-east-ahn4", AHN, 1.2, takes_buildings=False),
    survey("nl-biesbosch", FOREST, 0.5),
    survey("nl-delft-centre", AHN, 6, takes_buildings=False),
    survey("nl-delft-west", AHN, 0.5, takes_buildings=False),
    survey("nl-oostvaardersplassen", FOREST, 2),
    survey("no-holtalen", GROUND_ONLY, 7),
    survey("nz-wellington", FOREST, 4),
    survey("us-fl-osbs-north", FOREST, 2),
    survey("us-fl-osbs-south", FOREST, 2.5),
    survey("us-ky-black-mountain", FOREST, 4),
    survey("us-ky-east-ridge", FOREST, 3),
    survey("us-ky-frankfort", KENTUCKY, 7),
    survey("us-ky-georgetown", KENTUCKY, 7),
    survey("us-ky-woodford", KENTUCKY, 4),
    survey("us-or-bk-creek", FOREST, 8),
]


def agree_near_ground(code: np.ndarray, height: np.ndarray) -> np.ndarray:
    """Gives the points near the terrain one meaning, as producers disagree about them.

    Some call every point within 20 cm ground, and others only a sparse selection of the lowest.
    """
    is_above = ~np.isin(code, (GROUND, BUILDING, LOW_NOISE, UNLABELLED))
    code = np.where(is_above & (height < 0.25), GROUND_OR_LOW, code)
    code = np.where(is_above & (height < 0.08), GROUND, code)
    code = np.where(is_above & (height < -0.3), UNLABELLED, code)
    return np.where((code == LOW_NOISE) & (height > -0.5), UNLABELLED, code)


def read_file(path: Path, site: Site) -> Points:
    las = laspy.read(path)
    xyz = (las.xyz - las.xyz.min(0)) * site.metres
    table = np.full(256, UNLABELLED)
    table[list(site.codes)] = list(site.codes.values())
    table[2] = GROUND
    code = table[np.array(las.classification)]
    terrain, is_known = terrain_under(xyz[:, :2], xyz[code == GROUND])
    height = xyz[:, 2] - terrain
    code = agree_near_ground(code, height)
    code[~is_known & (height < 2) & (code != BUILDING)] = UNLABELLED
    intensity = rankdata(np.array(las.intensity)) / len(code)
    returns = np.array(las.return_number), np.array(las.number_of_returns)
    return Points(xyz[:, :2], terrain, height, code, intensity, *returns)


def read_site(data: Path, site: Site) -> list[Points]:
    """Reads each of the site's files."""
    return [read_file(path, site) for path in sorted((data / site.folder).rglob("*.laz"))]
