"""Files as other programs write and read them."""

import csv
import json
import struct

import h5py
import laspy
import numpy as np
import plyfile
import pytest
import trimesh
from e57 import write_e57
from helpers import CLASSIFY, call, ok, refused
from scans import SEGMENT, assert_exact_copy, landscape, write_las

XYZ, CODES = landscape(7, side=20)
FAR = XYZ + np.array([500_000, 5_000_000, 100])
INTENSITY = np.floor(CODES * 20 + XYZ[:, 1] * 700 % 200)


def write_pcd(path, records, encoding="binary", height=1):
    types = [records.dtype[name] for name in records.dtype.names]
    lines = {
        "FIELDS": records.dtype.names,
        "SIZE": [kind.base.itemsize for kind in types],
        "TYPE": [kind.base.kind.upper() for kind in types],
        "COUNT": [int(np.prod(kind.shape)) for kind in types],
        "WIDTH": [len(records) // height],
        "HEIGHT": [height],
        "VIEWPOINT": [1, 2, 3, 1, 0, 0, 0],
        "POINTS": [len(records)],
        "DATA": [encoding],
    }
    header = "".join(f"{key} {' '.join(map(str, words))}\n" for key, words in lines.items())
    body = records.tobytes()
    if encoding == "binary_compressed":  # LZF that only quotes
        raw = b"".join(records[name].tobytes() for name in records.dtype.names)
        runs = [raw[at : at + 32] for at in range(0, len(raw), 32)]
        packed = b"".join(bytes([len(run) - 1]) + run for run in runs)
        body = struct.pack("<II", len(packed), len(raw)) + packed
    path.write_bytes(header.encode() + body)


def read_pcd(path):
    header, body = path.read_bytes().split(b"DATA binary\n", 1)
    lines = {words[0]: words[1:] for words in map(str.split, header.decode().splitlines())}
    fields = zip(lines["FIELDS"], lines["TYPE"], lines["SIZE"], lines["COUNT"], strict=True)
    dtype = [(n, f"{t.lower()}{s}", () if c == "1" else (int(c),)) for n, t, s, c in fields]
    return lines, np.frombuffer(body, dtype)


def as_records(xyz):
    return np.rec.fromarrays([*xyz.T, INTENSITY], names="x,y,z,intensity")


def write_text(path, xyz):
    lines = [f"{n};{y:.2f};{x:.2f};{z:.2f};{INTENSITY[n]}" for n, (x, y, z) in enumerate(xyz)]
    text = "\n".join(["Site 4", "", "No;Northing;Easting;Elevation;Intensity", *lines])
    path.write_text(text.replace(".", ","), "utf-8-sig", newline="\r\n")


def write_h5(path, xyz):
    with h5py.File(path, "w") as file:
        file.create_dataset("points", data=xyz, compression="gzip")
        file["intensity"], file["note"] = INTENSITY.astype(">u2"), "text"


WRITERS = {
    "Site é 4.CSV": write_text,
    "a.pts": lambda path, xyz: np.savetxt(
        path, np.c_[xyz, INTENSITY], header=str(len(xyz)), comments=""
    ),
    "a.pcd": lambda path, xyz: write_pcd(path, as_records(xyz), "binary_compressed"),
    "a.npy": lambda path, xyz: np.save(path, as_records(xyz)),
    "a.npz": lambda path, xyz: np.savez_compressed(path, xyz=xyz, intensity=INTENSITY, note="a"),
    "a.h5": write_h5,
    "a.e57": lambda path, xyz: write_e57(
        path,
        [
            (
                {f"cartesian{a}": xyz[:, i] for i, a in enumerate("XYZ")}
                | {"intensity": INTENSITY},
                None,
            )
        ],
    ),
}


@pytest.fixture(scope="module")
def expected(segmenter, tmp_path_factory):
    """The labels of the same points as LAS."""
    source = tmp_path_factory.mktemp("las") / "a.las"
    write_las(source, XYZ, CODES * 0, point_format=6, offset=FAR[0] - XYZ[0], intensity=INTENSITY)
    ok("predict", segmenter, source, "--out", source.with_stem("b"))
    labels = np.array(laspy.read(source.with_stem("b")).classification)
    assert len(set(labels)) > 1
    return labels


@pytest.mark.parametrize("name", WRITERS)
def test_any_format_gets_the_labels_of_las(name, segmenter, expected, tmp_path):
    WRITERS[name](tmp_path / name, FAR)
    ok("predict", segmenter, tmp_path / name, "--out", tmp_path / "out.laz")
    las = laspy.read(tmp_path / "out.laz")
    assert np.abs(las.xyz - FAR).max() < 1e-6
    assert np.array_equal(las.intensity, INTENSITY)
    assert np.mean(las.classification == expected) > 0.995


def test_every_output_keeps_each_point_in_its_place(segmenter, tmp_path):
    xyz = FAR.copy()
    xyz[[3, 500], [0, 2]] = np.nan, np.inf
    finite = np.isfinite(xyz).all(1)
    colour = (XYZ * 9).astype("u1")
    source = tmp_path / "in.npz"
    np.savez(source, points=xyz, colors=colour)
    assert [ok("info", source)[key] for key in ("points", "not_finite")] == [len(xyz) - 2, 2]
    for kind in ("las", "ply", "pcd", "csv", "npy"):
        result = call("predict", segmenter, source, "--out", tmp_path / f"out.{kind}")
        assert "left out 2 points" in result.stderr

    array = np.load(tmp_path / "out.npy")
    labels = array[:, -1]
    np.testing.assert_array_equal(array[:, :6], np.c_[xyz, colour])
    assert np.array_equal(labels >= 0, finite)
    np.testing.assert_allclose(
        np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1), np.c_[array, labels], atol=1e-7
    )
    ply, pcd = (
        plyfile.PlyData.read(tmp_path / "out.ply")["vertex"],
        read_pcd(tmp_path / "out.pcd")[1],
    )
    for records in (ply, pcd):
        np.testing.assert_array_equal(np.c_[records["x"], records["y"], records["z"]], xyz)
        assert np.array_equal(records["label"], labels)
    assert np.array_equal(pcd["rgb"].view("u4"), colour @ [1 << 16, 1 << 8, 1])
    las = laspy.read(tmp_path / "out.las")
    assert np.array_equal(las.withheld, ~finite)
    assert np.array_equal(las.classification, labels.clip(0))
    assert np.array_equal(las.green, colour[:, 1].astype(int) * 257)
    np.testing.assert_allclose(las.header.maxs, xyz[finite].max(0), rtol=1e-12)


def test_las_keeps_its_fields_in_another_format(segmenter, tmp_path):
    times = np.arange(len(XYZ)) / 8
    source = write_las(tmp_path / "a.laz", XYZ, CODES, gps_time=times, point_source_id=CODES + 300)
    ok("predict", segmenter, source, "--out", tmp_path / "out.ply")
    ply, las = plyfile.PlyData.read(tmp_path / "out.ply")["vertex"], laspy.read(source)
    for name in ("x", "z", "intensity", "red", "gps_time", "point_source_id"):
        np.testing.assert_allclose(ply[name], las[name], atol=1e-9)
    assert np.array_equal(ply["original_class"], CODES)


def test_pcd_is_copied_exactly(segmenter, tmp_path):
    fields = [(a, "f4") for a in "xyz"] + [("t", "u8"), ("shape", "f4", (3,)), ("label", "u4")]
    records = np.zeros(len(XYZ), fields)
    records["x"], records["y"], records["z"] = XYZ.T
    records["t"], records["shape"], records["label"] = 2**60 + np.arange(len(XYZ)), XYZ, 2
    write_pcd(tmp_path / "a.pcd", records, height=40)
    assert ok("predict", segmenter, tmp_path / "a.pcd", "--out", tmp_path / "b.pcd")["changed"] > 0
    lines, copy = read_pcd(tmp_path / "b.pcd")
    assert (lines["HEIGHT"], lines["VIEWPOINT"][:3]) == (["40"], ["1", "2", "3"])
    assert all(np.array_equal(copy[name], records[name]) for name in ("x", "t", "shape"))
    assert set(copy["original_class"]) == {2} < set(copy["label"])
    assert ok("predict", segmenter, tmp_path / "a.pcd", "--out", tmp_path / "b.pcd")["skipped"] == 1


def test_text_keeps_its_words_as_text(segmenter, tmp_path):
    (tmp_path / "in").mkdir()
    with (tmp_path / "in/a.csv").open("w") as file:
        rows = [(f"{n:05}", *p, ("=1+1", 'oak, "old"')[n % 2], "") for n, p in enumerate(XYZ)]
        csv.writer(file).writerows([("id", "X", "Y", "Z", "@note", "Class"), *rows])
    (tmp_path / "in/notes.txt").write_text("1 2 3 is not a point")
    assert ok("predict", segmenter, tmp_path / "in", "--out", tmp_path / "out")["files"] == 1
    with (tmp_path / "out/a.csv").open() as file:
        header, first, second, *_ = csv.reader(file)
    assert header[:6] == ["id", "X", "Y", "Z", "'@note", "Class"]
    assert header[6:] == ["confidence", "original_class", "pointveil_class"]
    assert (first[0], first[4], second[4], second[7]) == ("00000", "'=1+1", 'oak, "old"', "-1")
    assert first[5] in {"2", "5", "6"}
    result = ok("predict", segmenter, tmp_path / "in", "--format", "laz", "--out", tmp_path / "out")
    assert "cannot hold the text column '@note'" in result["warnings"][-1]
    assert laspy.read(tmp_path / "out/a.laz").id[9] == 9


def test_unnamed_labels_are_asked_for_and_remembered(tmp_path):
    data, run = tmp_path / "a.xyz", tmp_path / "run"
    np.savetxt(data, np.c_[XYZ, CODES])
    command = ("finetune", data, *SEGMENT, "--steps", 2, "--out", run)
    assert "nothing says what is in column3" in refused(2, *command)
    ok(*command, "--columns", "x,y,z,label")
    assert [row["code"] for row in ok("evaluate", run, data)["per_class"]] == [2, 5, 6]


def test_e57_scans_are_moved_by_their_poses(tmp_path):
    half = np.sqrt(0.5)
    cartesian = {
        "cartesianX": [1, 0],
        "cartesianY": [2, 0],
        "cartesianZ": [3, 0],
        "cartesianInvalidState": [0, 2],
    }
    spherical = {
        "sphericalRange": [2],
        "sphericalAzimuth": [np.pi / 2],
        "sphericalElevation": [np.pi / 6],
    }
    # A quarter turn about z takes (1, 2, 3) to (-2, 1, 3).
    write_e57(
        tmp_path / "a.e57", [(cartesian, ((half, 0, 0, half), (10, 20, 30))), (spherical, None)]
    )
    facts = ok("info", tmp_path / "a.e57")
    assert (facts["points"], facts["not_finite"]) == (2, 1)
    assert facts["max"] + facts["min"] == pytest.approx([8, 21, 33, 0, np.sqrt(3), 1])


def test_glb_has_each_instance_where_its_node_puts_it(tmp_path):
    scene = trimesh.Scene()
    scene.add_geometry(trimesh.creation.box(), geom_name="box")
    moved = trimesh.transformations.translation_matrix([5, 0, 0]) @ np.diag([2, 1, 1, 1])
    scene.graph.update("second", matrix=moved, geometry="box")
    scene.export(tmp_path / "a.glb")
    facts = ok("info", tmp_path / "a.glb")
    assert (facts["points"], facts["faces"], facts["max"]) == (16, 24, [6, 0.5, 0.5])

    # The same file, with its data in another that it names.
    whole = (tmp_path / "a.glb").read_bytes()
    size = struct.unpack_from("<I", whole, 12)[0]
    content = json.loads(whole[20 : 20 + size])
    (tmp_path / "other.bin").write_bytes(whole[28 + size :])
    content["buffers"][0]["uri"] = "other.bin"
    text = json.dumps(content).encode().ljust(4000)
    (tmp_path / "b.glb").write_bytes(
        struct.pack("<4sIII4s", b"glTF", 2, 4020, 4000, b"JSON") + text
    )
    assert "needs other files" in refused(1, "info", "b.glb", cwd=tmp_path)


def test_shapes_may_be_of_any_format(tmp_path):
    rng = np.random.default_rng(0)
    for number in range(24):
        name, scales = (("ball", [1, 1, 1]), ("rod", [0.1, 0.1, 1]))[number % 2]
        points = rng.normal(size=(200, 3)) * scales
        folder = tmp_path / "data" / name
        folder.mkdir(parents=True, exist_ok=True)
        if number % 3 == 0:
            write_las(folder / f"{number}.LAZ", points, np.zeros(200, int))
        else:
            np.savetxt(folder / f"{number}.{('csv', 'txt')[number % 3 - 1]}", points, delimiter=",")
    (tmp_path / "data/weights.csv").write_text("part,kg,price,count\nball,1,2,3\nrod,4,5,6\n")
    trained = ok("finetune", tmp_path / "data", *CLASSIFY, "--steps", 80, "--out", tmp_path / "run")
    scores = ok("evaluate", tmp_path / "run", tmp_path / "data")
    assert (trained["samples"] + scores["scored"], scores["accuracy"]) == (24, 100)


def test_chunks_that_are_unpacked_side_by_side_stay_in_order(segmenter, tmp_path):
    xyz, codes = landscape(1, side=170)  # three chunks
    source, copy = write_las(tmp_path / "a.laz", xyz, codes), tmp_path / "b.laz"
    ok("predict", segmenter, source, "--out", copy, "--threads", 2)
    assert_exact_copy(source, copy)
