"""LAS and LAZ: counts, waveforms, extra bytes, label fields and new headers, against laspy."""

import csv
import datetime
import json
import struct
import subprocess

import laspy
import numpy as np
import pytest
from helpers import TOOLS, ok, refused
from laspy.vlrs.vlrlist import VLRList
from scans import SEGMENT, assert_exact_copy, landscape, make_las, write_las

XYZ, CODES = landscape(2, side=20)
LEGACY_COUNT, COUNT = 107, 247


def patch(path, at, kind, value):
    content = bytearray(path.read_bytes())
    struct.pack_into(kind, content, at, value)
    path.write_bytes(content)


def write_version(path, version, point_format, xyz=XYZ, codes=CODES):
    laspy.convert(make_las(xyz, codes, point_format), file_version=version).write(path)
    return path


def read_csv(path):
    with path.open() as file:
        header, *rows = csv.reader(file)
    return dict(zip(header, np.array(rows, float).T, strict=True))


@pytest.mark.parametrize("suffix", [".las", ".laz"])
@pytest.mark.parametrize("version, point_format", [("1.2", 1), ("1.4", 3), ("1.4", 6), ("1.3", 4)])
def test_points_that_the_header_does_not_count_are_refused(suffix, version, point_format, tmp_path):
    path = write_version(tmp_path / f"a{suffix}", version, point_format)
    for count in (1000, 1599, 0):
        patch(path, *((COUNT, "<Q") if version == "1.4" else (LEGACY_COUNT, "<I")), count)
        assert f"counts {count} points, but it holds 1600" in refused(1, "info", path)


@pytest.mark.parametrize("point_format", [1, 6])
def test_whole_chunks_that_the_header_does_not_count_are_refused(point_format, tmp_path):
    xyz, codes = landscape(0, side=160)
    path = write_las(tmp_path / "a.laz", xyz[:100_000], codes[:100_000], point_format)
    assert ok("info", path)["points"] == 100_000
    path = write_las(tmp_path / "a.laz", xyz, codes, point_format)
    for count in (1000, 50_000, 100_000):
        patch(path, COUNT, "<Q", count)
        assert f"counts {count} points, but it holds 102400" in refused(1, "info", path)


def test_of_two_counts_the_records_decide(tmp_path):
    path = write_las(tmp_path / "a.las", XYZ, CODES, point_format=1)
    for legacy, wide in ((1000, 1600), (1600, 0), (0, 1600)):
        patch(path, LEGACY_COUNT, "<I", legacy)
        patch(path, COUNT, "<Q", wide)
        assert ok("info", path)["points"] == 1600
    patch(path, LEGACY_COUNT, "<I", 1600)
    patch(path, COUNT, "<Q", 1000)
    assert "counts 1000 points, but it holds 1600" in refused(1, "info", path)


def test_what_may_follow_the_points_is_accepted(tmp_path):
    path = write_version(tmp_path / "a.las", "1.3", 4)
    points, noise = path.read_bytes(), np.random.default_rng(0).bytes(57 * 100 - 60)
    waveforms = struct.pack("<H16sHQ32s", 0, b"LASF_Spec", 65535, len(noise), b"") + noise
    for tail in (b"end", bytes(57 * 64), noise[:100], waveforms):
        path.write_bytes(points + tail)
        assert ok("info", path)["points"] == 1600
    patch(path, 227, "<Q", len(points))
    assert ok("info", path)["points"] == 1600
    patch(path, LEGACY_COUNT, "<I", 1000)
    assert "but it holds 1600" in refused(1, "info", path)

    las = make_las(XYZ, CODES)
    las.evlrs = VLRList([laspy.VLR("someone", 8, "", noise)])
    las.write(path)
    assert ok("info", path)["points"] == 1600
    patch(path, COUNT, "<Q", 1000)
    assert "but it holds 1600" in refused(1, "info", path)


@pytest.mark.parametrize("point_format", [1, 6])
@pytest.mark.parametrize("points", [0, 1, 2])
def test_the_smallest_laz_files_are_read(point_format, points, tmp_path):
    for backend in (laspy.LazBackend.Lazrs, laspy.LazBackend.LazrsParallel):
        las = make_las(XYZ[:points], CODES[:points], point_format)
        las.write(tmp_path / "a.laz", laz_backend=backend)
        assert ok("info", tmp_path / "a.laz")["points"] == points


def test_a_chunk_size_of_zero_means_that_chunks_vary(segmenter, tmp_path):
    plain, copc = write_las(tmp_path / "a.las", XYZ, CODES), tmp_path / "a.copc.laz"
    subprocess.run([TOOLS / "pdal", "translate", plain, copc], check=True)
    expected = laspy.read(copc)
    patch(copc, copc.read_bytes().index(b"laszip encoded") + 52 + 12, "<I", 0)
    ok("predict", segmenter, copc, "--out", tmp_path / "b.laz")
    copy = laspy.read(tmp_path / "b.laz")
    assert np.array_equal(copy.xyz, expected.xyz)
    assert np.array_equal(copy.original_class, expected.classification)


@pytest.mark.parametrize("point_format", [4, 5, 9, 10])
def test_laz_with_waveforms_is_read_and_written(point_format, segmenter, tmp_path):
    xyz, codes = landscape(0, side=115 if point_format in (4, 10) else 20)  # some with two chunks
    las = make_las(xyz, codes, point_format)
    las.add_extra_dim(laspy.ExtraBytesParams("theirs", "3i2"))
    raw = las.points.array.view(np.uint8).reshape(len(xyz), -1)
    raw[:, 12:] = np.random.default_rng(0).integers(0, 256, raw[:, 12:].shape)
    las.classification = codes
    las.write(tmp_path / "a.laz")
    ok("predict", segmenter, tmp_path / "a.laz", "--out", tmp_path / "b.laz", "--threads", 2)
    assert_exact_copy(tmp_path / "a.laz", tmp_path / "b.laz")


def test_waveforms_within_the_file_move_with_it(segmenter, tmp_path):
    path = write_version(tmp_path / "a.las", "1.3", 4)
    waveforms = struct.pack("<H16sHQ32s", 0, b"LASF_Spec", 65535, 256, b"") + bytes(range(256))
    patch(path, 227, "<Q", path.stat().st_size)
    path.write_bytes(path.read_bytes() + waveforms)
    for name in ("b.laz", "c.las"):
        ok("predict", segmenter, path, "--out", path := tmp_path / name)
        content = path.read_bytes()
        assert content[struct.unpack_from("<Q", content, 227)[0] :] == waveforms


def test_no_data_in_extra_bytes_is_missing(segmenter, tmp_path):
    las, absent = make_las(XYZ, CODES), np.arange(len(XYZ)) % 3 == 0
    kinds = {"u2": 65535, "i1": -1, "f4": -999.9, "f8": -9999}
    for kind, no_data in kinds.items():
        scaled = {"scales": [0.5], "offsets": [0]} if kind == "u2" else {}
        las.add_extra_dim(laspy.ExtraBytesParams(kind, kind, no_data=[no_data], **scaled))
        las.points.array[kind] = np.where(absent, no_data, CODES)
    las.write(tmp_path / "a.las")
    ok("predict", segmenter, tmp_path / "a.las", "--out", tmp_path / "b.csv")
    columns = read_csv(tmp_path / "b.csv")
    for kind in kinds:
        expected = np.where(absent, np.nan, CODES * (0.5 if kind == "u2" else 1))
        np.testing.assert_array_equal(columns[kind], expected)


def with_labels_in(path, name, kind=None, codes=CODES, **options):
    las = make_las(XYZ, CODES, classification=np.full(len(XYZ), 9))
    if kind:
        las.add_extra_dim(laspy.ExtraBytesParams(name, kind, **options))
    las[name] = codes
    las.write(path)
    return path


@pytest.mark.parametrize(
    "name, kind, options",
    [
        ("semantic_id", "f4", {}),
        ("semantic_id", "i2", {"scales": [0.1], "offsets": [-1]}),
        ("user_data", None, {}),
    ],
)
def test_any_field_may_be_the_labels(name, kind, options, segmenter, tmp_path):
    given = np.where(np.arange(len(XYZ)) % 4 == 0, 6, CODES)  # some are wrong
    plain = write_las(tmp_path / "plain.las", XYZ, CODES, classification=given)
    source = with_labels_in(tmp_path / "a.laz", name, kind, given, **options)
    told = ("--label-field", name)
    assert (
        ok("evaluate", segmenter, source, *told)["miou"] == ok("evaluate", segmenter, plain)["miou"]
    )

    ok("predict", segmenter, plain, "--out", tmp_path / "expected.las")
    ok("predict", segmenter, source, *told, "--out", tmp_path / "b.laz")
    new, expected = laspy.read(tmp_path / "b.laz"), laspy.read(tmp_path / "expected.las")
    assert not np.array_equal(expected.classification, given)
    np.testing.assert_allclose(np.array(new[name]), expected.classification)
    assert np.array_equal(new.original_class, given)
    assert set(new.classification) == {9}
    ok("predict", segmenter, source, *told, "--out", tmp_path / "b.csv")
    assert np.array_equal(read_csv(tmp_path / "b.csv")[name], expected.classification)


def test_a_run_remembers_its_las_field_whose_codes_are_not_those_of_asprs(tmp_path):
    codes = np.select([CODES == 2, CODES == 5], [7, 18], 300).astype(float)
    codes[:10] = np.nan
    data, run = with_labels_in(tmp_path / "a.las", "semantic_id", "f4", codes), tmp_path / "run"
    ok("finetune", data, *SEGMENT, "--steps", 2, "--label-field", "semantic_id", "--out", run)
    assert [row["code"] for row in ok("evaluate", run, data)["per_class"]] == [7, 18, 300]
    ok("predict", run, data, "--out", tmp_path / "b.las")
    new = laspy.read(tmp_path / "b.las")
    assert set(new.semantic_id) <= {7, 18, 300} and set(new.classification) == {9}
    assert np.array_equal(new.original_class, np.nan_to_num(codes, nan=-1))

    narrow = with_labels_in(tmp_path / "c.las", "semantic_id", "u1")
    command = ("predict", run, narrow, "--out", tmp_path / "d.las")
    assert "field 'semantic_id' cannot hold" in refused(1, *command)
    assert "did you mean 'semantic_id'" in refused(1, *command, "--label-field", "semantic_i")


@pytest.mark.parametrize(
    "columns, standard_time",
    [
        ({"return_number": [1, 2, 3, 0]}, True),
        ({"return_number": [1, 2, 3, 2], "number_of_returns": [2, 1, 3, 0]}, True),
        ({"gps_time": [3e8, 3e8, 3e8, 4e8]}, True),
        ({"gps_time": [3e5, 3e5, 3e5, 4e5]}, False),
    ],
)
def test_text_gets_a_valid_las_header(columns, standard_time, segmenter, tmp_path):
    values = {name: np.resize(four, len(XYZ)) for name, four in columns.items()}
    table, header = np.column_stack([XYZ, *values.values()]), ",".join(["x,y,z", *values])
    np.savetxt(tmp_path / "a.csv", table, delimiter=",", header=header, comments="")
    before = datetime.datetime.now(datetime.UTC).date()
    ok("predict", segmenter, tmp_path / "a.csv", "--out", tmp_path / "b.las")
    las = laspy.read(tmp_path / "b.las")
    assert before <= las.header.creation_date <= datetime.datetime.now(datetime.UTC).date()
    assert las.header.global_encoding.value == 16 + standard_time
    number, returns = np.array(las.return_number), np.array(las.number_of_returns)
    assert np.all((number >= 1) & (number <= returns))
    counts = np.bincount(number, minlength=16)[1:]
    assert np.array_equal(las.header.number_of_points_by_return, counts)
    for name, given in values.items():  # what had to change is kept beside it
        assert np.array_equal(las[name], given) or np.array_equal(las[f"source_{name}"], given)


def test_pdal_reads_the_confidence_of_las_1_2_as_the_manual_says(segmenter, tmp_path):
    ok(
        "predict",
        segmenter,
        write_version(tmp_path / "a.las", "1.2", 1),
        "--out",
        tmp_path / "b.las",
    )
    command = [TOOLS / "pdal", "info", "b.las", "-p", "0", "--readers.las.use_eb_vlr=true"]
    point = json.loads(subprocess.check_output(command, cwd=tmp_path))["points"]["point"]
    assert point["confidence"] == pytest.approx(laspy.read(tmp_path / "b.las").confidence[0])
