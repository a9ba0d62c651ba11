"""Draws docs/airborne.png: a generated village before and after builtin:airborne labels it."""

import subprocess
import sys
import tempfile
from pathlib import Path

import laspy
import numpy as np
from scipy.ndimage import minimum_filter
from village import village

ROOT = Path(__file__).parents[2]
WIDTH, HEIGHT = 740, 520
GREY = (185, 188, 195)
COLOURS = np.array(
    [
        GREY,
        (70, 120, 220),
        (205, 175, 125),
        (190, 220, 90),
        (120, 195, 70),
        (45, 145, 65),
        (220, 80, 60),
        (220, 60, 220),
    ]
)


def render(xyz: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """An oblique view with eye-dome lighting, as uint8 [HEIGHT, WIDTH, 3]."""
    x, y, z = (xyz - (xyz.min(0) + xyz.max(0)) / 2).T
    right, away = 0.94 * x + 0.34 * y, 0.94 * y - 0.34 * x
    up, depth = 0.58 * away + 0.81 * z, 0.81 * away - 0.58 * z
    scale = min((WIDTH - 20) / np.ptp(right), (HEIGHT - 20) / np.ptp(up))
    columns = (10 + scale * (right - right.min())).astype(int)
    rows = (HEIGHT - 10 - scale * (up - up.min())).astype(int)

    image, depths = np.full((HEIGHT, WIDTH, 3), 255.0), np.full((HEIGHT, WIDTH), np.inf)
    for down, across in np.ndindex(3, 3):
        np.minimum.at(depths, (rows + down, columns + across), depth)
    for down, across in np.ndindex(3, 3):
        shows = depths[rows + down, columns + across] == depth
        image[rows[shows] + down, columns[shows] + across] = colours[shows]
    drawn = np.isfinite(depths)
    behind = depths[drawn] - minimum_filter(depths, 3)[drawn]
    image[drawn] *= (0.5 + 0.5 * np.exp(-behind / 2))[:, None]
    return image.astype(np.uint8)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        raw, labelled, image = (Path(folder) / name for name in ("raw.las", "out.las", "image.ppm"))
        points = village(seed=1, side=140, density=16)
        points.code[:] = 1
        points.write(raw)
        predict = (ROOT / "build/pointveil", "predict", "builtin:airborne", raw, "--out", labelled)
        subprocess.run(predict, check=True)
        las = laspy.read(labelled)
        codes = np.array(las.classification)
        pixels = np.hstack([render(las.xyz, COLOURS[each]) for each in (0 * codes, codes)])
        image.write_bytes(f"P6 {2 * WIDTH} {HEIGHT} 255\n".encode() + pixels.tobytes())
        convert = Path(sys.executable).with_name("gdal_translate")
        subprocess.run([convert, "-q", image, ROOT / "docs/airborne.png"], check=True)


if __name__ == "__main__":
    main()
