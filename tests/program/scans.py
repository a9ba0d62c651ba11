"""Synthetic airborne tiles, written and checked with laspy."""

from pathlib import Path

import laspy
import numpy as np
from laspy.vlrs.known import GeoKeyDirectoryVlr, GeoKeyEntryStruct

SEGMENT = ("--task", "segment", "--recipe", Path(__file__).with_name("tiny-segment.yaml"))
MSP = ("--recipe", Path(__file__).with_name("tiny-msp.yaml"))


def landscape(seed, side=40):
    """Sloping ground (2), roofs (6) and trees (5), in whole centimetres: points and codes."""
    rng = np.random.default_rng(seed)
    xy = rng.uniform(0, side, (4 * side**2, 2))
    z, codes = 0.05 * xy[:, 0] + rng.normal(0, 0.03, len(xy)), np.full(len(xy), 2)
    for i, centre in enumerate(rng.uniform(0, side, (side**2 // 160, 2))):
        inside = (np.abs(xy - centre).max(1) < 4) & (codes == 2)
        z[inside] += rng.uniform(2, 8, inside.sum()) if i % 2 else rng.uniform(3, 7)
        codes[inside] = 5 if i % 2 else 6
    return np.column_stack([xy, z]).round(2), codes


def geo_keys(**keys):
    ids = {"model": 1024, "geographic": 2048, "projected": 3072, "vertical_unit": 4099}
    record = GeoKeyDirectoryVlr()
    record.geo_keys = [GeoKeyEntryStruct(ids[key], 0, 1, value) for key, value in keys.items()]
    record.geo_keys_header.number_of_keys = len(keys)
    return record


def make_las(xyz, codes, point_format=7, offset=(0, 0, 0), scale=0.01, records=(), **fields):
    header = laspy.LasHeader(point_format=point_format, version="1.4")
    header.scales, header.offsets = np.broadcast_to(scale, 3).astype(float), np.array(offset, float)
    header.vlrs.extend(records)
    las = laspy.LasData(header)
    las.X, las.Y, las.Z = np.round(xyz * 100).astype(np.int32).T
    las.classification = codes
    las.intensity = (codes * 20 + xyz[:, 1] * 700 % 200).astype(np.uint16)
    if "red" in las.point_format.dimension_names:
        las.red, las.green, las.blue = (codes[:, None] * 20 + xyz * 300 % 100).astype(np.uint16).T
    for name, values in fields.items():
        las[name] = values
    return las


def write_las(path, *args, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    make_las(*args, **options).write(path)
    return path


def write_survey(folder):
    for seed, name in enumerate(("train/a.laz", "train/b.LAS", "test/c.laz")):
        write_las(folder / name, *landscape(seed), offset=(1000 * seed, 0, 0))
    return folder


def other_records(las):
    """Those that a copy must keep byte for byte."""
    rewritten = {("LASF_Spec", 4), ("laszip encoded", 22204)}
    return [
        (r.user_id, r.record_id, r.description, bytes(r.record_data_bytes()))
        for r in [*las.vlrs, *(las.evlrs or [])]
        if (r.user_id, r.record_id) not in rewritten and r.user_id != "copc"
    ]


def assert_exact_copy(source, copy):
    old, new = laspy.read(source), laspy.read(copy)
    first, second = source.read_bytes(), copy.read_bytes()
    assert (first[:96], first[107:227]) == (second[:96], second[107:227]), source
    assert other_records(old) == other_records(new), source
    assert np.array_equal(new.original_class, old.classification), source

    new.classification = old.classification
    size = old.point_format.size
    assert new.point_format.size == size + 6
    assert np.array_equal(
        new.points.array.view(np.uint8).reshape(-1, size + 6)[:, :size],
        old.points.array.view(np.uint8).reshape(-1, size),
    ), source
