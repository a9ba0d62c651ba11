"""The units that a file's CRS gives to its coordinates."""

import struct

import laspy
import numpy as np
import pytest
from e57 import write_e57
from helpers import ok, refused
from scans import landscape, make_las

XYZ, CODES = landscape(0, side=10)
FOOT, US_FOOT = 0.3048, 1200 / 3937
BASE = (
    'GEOGCS["NAD83",DATUM["North_American_Datum_1983",SPHEROID["GRS 1980",6378137,298.257222101]'
    '{}],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]]'
)
FEET, METRES = f'UNIT["US survey foot",{US_FOOT}]', 'UNIT["metre",1]'


def projected(unit, shift="", more=""):
    method = 'PROJECTION["Transverse_Mercator"],PARAMETER["central_meridian",-75]'
    return f'PROJCS["grid",{BASE.format(shift)},{method},{unit}{more}]'


def vertical(unit, datum='"NAVD88",2005'):
    return f'VERT_CS["heights",VERT_DATUM[{datum}],{unit},AXIS["Up",UP]]'


def compound(*parts):
    return f'COMPD_CS["both",{",".join(parts)}]'


def wkt2(*units):
    axes = zip(("east", "north", "up"), units, strict=False)
    return (
        'PROJCRS["grid",BASEGEOGCRS["NAD83",DATUM["North American Datum 1983",'
        'ELLIPSOID["GRS 1980",6378137,298.257222101]]],CONVERSION["map",'
        'METHOD["Transverse Mercator"],PARAMETER["Longitude of natural origin",-75,'
        f'ANGLEUNIT["degree",0.0174532925199433]]],CS[Cartesian,{len(units)}],'
        + ",".join(f'AXIS["{axis}",{axis},LENGTH{unit}]' for axis, unit in axes)
        + "]"
    )


def write(folder, wkt=None, keys=None, wkt_bit=None):
    """A key's value is a code, a number or text."""
    records = {2112: wkt.encode() + b"\0"} if wkt else {}
    if keys:
        records[34735] = struct.pack("<4H", 1, 1, 0, len(keys))
    for key, value in (keys or {}).items():
        place = {int: 0, float: 34736, str: 34737}[type(value)]
        count = len(value) if place == 34737 else 1
        records[34735] += struct.pack("<4H", key, place, count, 0 if place else value)
        if place:
            records[place] = struct.pack("<d", value) if place == 34736 else value.encode()
    vlrs = [laspy.VLR("LASF_Projection", number, "", data) for number, data in records.items()]
    las = make_las(XYZ, CODES, point_format=1, records=vlrs)
    las.header.global_encoding.wkt = bool(wkt) if wkt_bit is None else wkt_bit
    las.write(folder / "a.las")
    return folder / "a.las"


def units_of(path):
    facts = ok("info", path)
    return pytest.approx((facts["metres_per_unit"], facts["metres_per_vertical_unit"]), rel=1e-9)


@pytest.mark.parametrize(
    "wkt, units",
    [
        (projected(FEET), (US_FOOT, US_FOOT)),
        (compound(projected(FEET), vertical(METRES)), (US_FOOT, 1)),
        (compound(projected(FEET), vertical(METRES, '"Ellipsoid",2002')), (US_FOOT, 1)),
        (compound(projected(METRES), vertical(FEET, '"Ellipsoid",2002')), (1, US_FOOT)),
        (compound(projected(FEET, ",TOWGS84[1,2,3,0,0,0,0]"), vertical(METRES)), (US_FOOT, 1)),
        (projected(METRES, more="," + vertical(FEET)), (1, US_FOOT)),
        (projected(FEET, more="," + vertical('UNIT["US survey foot",1.0]')), (US_FOOT, US_FOOT)),
        (wkt2(FEET, FEET, METRES), (US_FOOT, 1)),
        (f'LOCAL_CS["site",LOCAL_DATUM["site",0],{FEET}]', (US_FOOT, US_FOOT)),
    ],
    ids=range(9),
)
def test_wkt_gives_both_units(wkt, units, tmp_path):
    assert units_of(write(tmp_path, wkt)) == units


@pytest.mark.parametrize(
    "keys, units",
    [
        ({1024: 1, 3072: 32767, 3076: 32767, 3077: FOOT}, (FOOT, FOOT)),
        ({1024: 32767, 3076: 9003}, (US_FOOT, US_FOOT)),
        ({1024: 32767, 2048: 4269, 3076: 9003}, (US_FOOT, US_FOOT)),
        ({2048: 4269, 3075: 1, 3076: 9002}, (FOOT, FOOT)),
        ({1024: 32767, 3073: f"ESRI PE String = {projected(FEET)}|"}, (US_FOOT, US_FOOT)),
        ({1024: 1, 3072: 26918, 3076: 9002}, (FOOT, FOOT)),
        ({1024: 1, 3072: 2263, 3076: 9102}, (US_FOOT, US_FOOT)),  # an angle is no length
        ({1024: 1, 3072: 2263, 4096: 5703}, (US_FOOT, 1)),
        ({1024: 1, 3072: 2263, 4096: 4979}, (US_FOOT, 1)),
        ({1024: 1, 3072: 2263, 4096: 5105}, (US_FOOT, US_FOOT)),  # a datum, in GeoTIFF 1.0
        ({1024: 1, 3072: 26918, 4096: 5703, 4099: 9003}, (1, US_FOOT)),
    ],
    ids=range(11),
)
def test_geotiff_keys_give_both_units(keys, units, tmp_path):
    assert units_of(write(tmp_path, keys=keys)) == units


@pytest.mark.parametrize(
    "keys, cause",
    [
        ({1024: 1, 3072: 32767, 3076: 32767}, "--unit"),
        ({1024: 1, 4099: 9002}, "--unit"),
        ({1024: 32767, 2048: 4326}, "degrees"),
        ({1024: 3}, "geocentric"),
    ],
)
def test_keys_that_give_no_length_are_refused(keys, cause, segmenter, tmp_path):
    source = write(tmp_path, keys=keys)
    assert cause in refused(1, "predict", segmenter, source, "--out", tmp_path / "b.las")


def test_the_header_says_whether_wkt_or_keys_count(tmp_path):
    both = {"wkt": projected(METRES), "keys": {1024: 1, 3072: 2263}}
    assert units_of(write(tmp_path, **both, wkt_bit=False)) == (US_FOOT, US_FOOT)
    assert units_of(write(tmp_path, **both, wkt_bit=True)) == (1, 1)
    assert units_of(write(tmp_path, projected(FEET), wkt_bit=False)) == (US_FOOT, US_FOOT)
    assert units_of(write(tmp_path, keys=both["keys"], wkt_bit=True)) == (US_FOOT, US_FOOT)


@pytest.mark.parametrize(
    "wkt, units",
    [
        (projected(FEET), (US_FOOT, US_FOOT)),
        (wkt2(FEET, FEET), (US_FOOT, US_FOOT)),
        (wkt2(FEET, FEET, METRES), (US_FOOT, 1)),
        (wkt2(METRES, METRES), (1, 1)),
    ],
    ids=range(4),
)
def test_las_from_e57_is_in_the_units_of_its_wkt1(wkt, units, segmenter, tmp_path):
    fields = {f"cartesian{axis}": XYZ[:, i] for i, axis in enumerate("XYZ")}
    write_e57(tmp_path / "a.e57", [(fields, None)], crs=wkt)
    ok("predict", segmenter, tmp_path / "a.e57", "--out", tmp_path / "b.las")
    las = laspy.read(tmp_path / "b.las")
    assert las.vlrs.get("WktCoordinateSystemVlr")[0].string.startswith(("PROJCS[", "COMPD_CS["))
    assert units_of(tmp_path / "b.las") == units
    np.testing.assert_allclose(las.xyz * np.array(units)[[0, 0, 1]], XYZ, atol=1e-6)
