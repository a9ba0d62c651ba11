"""What a labelled copy keeps when its format changes, and the name that it gets."""

import csv

import laspy
import numpy as np
import plyfile
import pytest
import trimesh
from e57 import write_e57
from helpers import ok, refused
from scans import landscape, write_las

XYZ, CODES = landscape(7, side=10)
COLOUR = np.random.default_rng(0).integers(0, 256, (len(XYZ), 3))
CHANNELS = ("red", "green", "blue")


def columns_of(records, names):
    return np.column_stack([records[name] for name in names])


def as_ply(segmenter, source):
    out = source.with_name("out.ply")
    warnings = ok("predict", segmenter, source, "--out", out)["warnings"]
    return plyfile.PlyData.read(out), " ".join(warnings)


def write_element(path, element, **fields):
    records = np.rec.fromarrays([*XYZ.T, *fields.values()], names=[*"xyz", *fields])
    plyfile.PlyData([plyfile.PlyElement.describe(records, element)]).write(path)
    return records


@pytest.mark.parametrize("kind", ["obj", "off", "stl"])
def test_a_segmented_mesh_keeps_its_faces_and_the_order_of_its_vertices(kind, segmenter, tmp_path):
    source = tmp_path / f"ball.{kind}"
    trimesh.creation.icosphere(1).export(source)
    mesh = trimesh.load_mesh(source, process=False)
    ply, _ = as_ply(segmenter, source)
    np.testing.assert_allclose(columns_of(ply["vertex"], "xyz"), mesh.vertices, atol=1e-7)
    assert np.array_equal(np.stack(ply["face"]["vertex_indices"]), mesh.faces)
    warnings = ok("predict", segmenter, source, "--out", tmp_path / "out.las")["warnings"]
    assert any("no place for faces" in text for text in warnings)


def test_a_face_with_a_vertex_that_is_not_finite_is_kept(segmenter, tmp_path):
    (tmp_path / "a.obj").write_text("v nan 0 0\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 2 3 4\n")
    ply, _ = as_ply(segmenter, tmp_path / "a.obj")
    assert np.stack(ply["face"]["vertex_indices"]).tolist() == [[0, 1, 2], [1, 2, 3]]


def test_a_ply_whose_points_are_not_named_vertex_is_read_and_copied(segmenter, tmp_path):
    source = tmp_path / "dales.ply"
    write_element(source, "testing", sem_class=CODES.astype("i4"), ins_class=CODES.astype("i4") + 9)
    counts = {row["code"]: row["points"] for row in ok("info", source)["classes"]}
    assert counts == dict(zip(*np.unique(CODES, return_counts=True), strict=True))
    copy = as_ply(segmenter, source)[0]["testing"]
    assert np.array_equal(columns_of(copy, "xyz"), XYZ)
    assert np.array_equal(copy["original_class"], CODES)


def test_the_colour_of_gaussian_splats_is_used(segmenter, tmp_path):
    harmonics = ((COLOUR / 255 - 0.5) * 2 * np.sqrt(np.pi)).astype("f4")
    harmonics[COLOUR == 255] = 7  # training may overshoot white
    splats = write_element(
        tmp_path / "a.ply", "vertex", **{f"f_dc_{i}": harmonics[:, i] for i in range(3)}
    )
    write_element(
        tmp_path / "b.ply", "vertex", **dict(zip(CHANNELS, COLOUR.T.astype("u1"), strict=True))
    )
    copy = as_ply(segmenter, tmp_path / "a.ply")[0]["vertex"].data.copy()
    assert copy.dtype.names == (*splats.dtype.names, "confidence", "label", "pointveil_label")
    assert np.array_equal(copy["f_dc_1"], splats["f_dc_1"])
    ok("predict", segmenter, tmp_path / "b.ply", "--out", tmp_path / "c.ply")
    coloured = plyfile.PlyData.read(tmp_path / "c.ply")["vertex"]
    assert np.array_equal(copy["confidence"], coloured["confidence"])


def write_las_colour(path, colour):
    write_las(path, XYZ, CODES, **dict(zip(CHANNELS, colour.T, strict=True)))


def write_e57_colour(path, colour):
    names = [f"cartesian{axis}" for axis in "XYZ"] + [f"color{c.title()}" for c in CHANNELS]
    write_e57(path, [(dict(zip(names, [*XYZ.T, *colour.T], strict=True)), None)])


def ptx_scan(rows):
    pose = "0 0 0\n1 0 0\n0 1 0\n0 0 1\n1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n"
    return f"{len(rows)}\n1\n{pose}" + "".join(" ".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("name", "write", "gain"),
    [
        ("a.las", write_las_colour, 1),
        ("a.las", write_las_colour, 256),
        ("a.laz", write_las_colour, 257),
        ("a.e57", write_e57_colour, 1),
        ("a.npz", lambda path, colour: np.savez(path, points=XYZ, colors=colour), 1 / 255),
    ],
)
def test_colour_goes_into_ply_as_bytes(name, write, gain, segmenter, tmp_path):
    write(tmp_path / name, COLOUR * gain)
    ply, warnings = as_ply(segmenter, tmp_path / name)
    colour = columns_of(ply["vertex"], CHANNELS)
    assert colour.dtype == np.uint8
    assert np.array_equal(colour, COLOUR)
    assert "bits" not in warnings


def test_the_colour_that_ply_cannot_hold_is_named(segmenter, tmp_path):
    write_las_colour(tmp_path / "a.las", COLOUR * 256 + 77)
    assert "8 of the 16 bits" in as_ply(segmenter, tmp_path / "a.las")[1]


def test_missing_colour_is_black_in_ply_and_missing_in_text(segmenter, tmp_path):
    rows = np.c_[XYZ, np.full(len(XYZ), 0.5), COLOUR]
    source = tmp_path / "a.ptx"
    source.write_text(ptx_scan(rows[:300]) + ptx_scan(rows[300:, :4]))
    ply, warnings = as_ply(segmenter, source)
    colour = columns_of(ply["vertex"], CHANNELS)
    assert colour.dtype == np.uint8
    assert np.array_equal(colour[:300], COLOUR[:300])
    assert not colour[300:].any()
    assert "the 100 points without colour" in warnings
    ok("predict", segmenter, source, "--out", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open() as file:
        reds = [float(row["red"]) for row in csv.DictReader(file)]
    np.testing.assert_array_equal(reds, np.r_[COLOUR[:300, 0], np.full(100, np.nan)])


def test_plain_laz_is_never_named_as_copc(segmenter, tmp_path):
    (tmp_path / "in").mkdir()
    source = write_las(tmp_path / "in/a.1.COPC.laz", XYZ, CODES)
    ok("predict", segmenter, tmp_path / "in", "--out", tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["a.1.laz"]
    assert len(laspy.read(tmp_path / "out/a.1.laz")) == len(XYZ)
    message = refused(2, "predict", segmenter, source, "--out", tmp_path / "x.copc.laz")
    assert f"use --out {tmp_path}/x.laz" in message
    assert not list(tmp_path.glob("x.*"))
