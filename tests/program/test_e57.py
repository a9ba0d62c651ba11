"""What E57 says of its colours and intensities."""

import laspy
import numpy as np
import plyfile
import pytest
from e57 import limits, write_e57
from helpers import ok
from scans import landscape

XYZ, _ = landscape(0, side=10)
PLACES = {f"cartesian{axis}": XYZ[:, i] for i, axis in enumerate("XYZ")}
SHARE = np.linspace(0, 1, len(XYZ))


def coloured(values):
    return PLACES | dict.fromkeys(("colorRed", "colorGreen", "colorBlue"), values)


def labelled(segmenter, folder, scans, suffix=".csv"):
    write_e57(folder / "a.e57", scans)
    ok("predict", segmenter, folder / "a.e57", "--out", out := folder / f"b{suffix}")
    return np.genfromtxt(out, delimiter=",", names=True) if suffix == ".csv" else out


def test_invalid_values_are_missing(segmenter, tmp_path):
    values, rows = (SHARE * 255).round(), np.arange(len(XYZ))
    flags = {"isColorInvalid": rows % 2, "isIntensityInvalid": rows % 3 == 0}
    flags["isTimeStampInvalid"] = rows % 5 == 0
    scans = [(coloured(values) | {"intensity": values, "timeStamp": values} | flags, None)]
    text = labelled(segmenter, tmp_path, scans)
    las = laspy.read(labelled(segmenter, tmp_path, scans, ".las"))
    for name, invalid in zip(("green", "intensity", "time"), flags.values(), strict=True):
        expected = np.where(invalid, np.nan, values)
        np.testing.assert_array_equal(text[name], expected)
        np.testing.assert_array_equal(las[name if name == "time" else f"source_{name}"], expected)
    assert np.array_equal(las.intensity, np.where(flags["isIntensityInvalid"], 0, values))


@pytest.mark.parametrize(
    "least, most, brightest, white",
    [
        (0, 255, 255, 255),
        (0, 1, 1, 255),
        (10, 73, 73, 255),
        (0, 1023, 900, 65535),
        (0, 65535, 65535, 65535),
        (0, 65535, 250, 255),
    ],
)
def test_colour_is_a_share_of_its_limits(least, most, brightest, white, segmenter, tmp_path):
    values = least + SHARE * (brightest - least)
    scans = [(coloured(values), None, limits("color", least, most))]
    expected = (values - least) / (most - least) * white
    np.testing.assert_allclose(labelled(segmenter, tmp_path, scans)["red"], expected, atol=0.501)
    if white == 255:
        ply = plyfile.PlyData.read(labelled(segmenter, tmp_path, scans, ".ply"))
        assert ply["vertex"]["red"].dtype == np.uint8


def test_scans_with_different_limits_agree(segmenter, tmp_path):
    def scan(white, least, most):
        fields = coloured(SHARE * white) | {"intensity": least + SHARE * (most - least)}
        return fields, None, limits("color", 0, white), limits("intensity", least, most)

    rows = labelled(segmenter, tmp_path, [scan(255, 0, 1), scan(1, -2048, 2047)])
    np.testing.assert_allclose(rows["intensity"], np.tile(SHARE, 2), atol=1e-12)
    np.testing.assert_allclose(rows["blue"], np.tile(SHARE * 255, 2), atol=0.501)


def test_limits_that_are_a_scan_s_own_extremes_change_no_intensity(segmenter, tmp_path):
    extremes = (0.25, 0.875)
    scans = [(PLACES | {"intensity": SHARE * x}, None, limits("intensity", 0, x)) for x in extremes]
    rows = labelled(segmenter, tmp_path, scans)
    assert np.array_equal(rows["intensity"], np.outer(extremes, SHARE).ravel())
