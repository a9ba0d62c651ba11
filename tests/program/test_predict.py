import json
import resource

import laspy
import numpy as np
import pytest
from helpers import call, ok, refused
from laspy.vlrs.known import WktCoordinateSystemVlr
from laspy.vlrs.vlrlist import VLRList
from scans import assert_exact_copy, geo_keys, landscape, make_las, write_las

XYZ, CODES = landscape(7)
US_FOOT = 1200 / 3937


def predicted(run, source, *options):
    out = source.with_name(f"labelled-{source.name}")
    ok("predict", run, source, "--out", out, "--overwrite", *options)
    return laspy.read(out)


def assert_same(first, second):
    assert np.array_equal(first.classification, second.classification)
    assert np.abs(first.confidence - second.confidence).max() < 1e-3


@pytest.fixture(scope="module")
def plain(segmenter, tmp_path_factory):
    return predicted(segmenter, write_las(tmp_path_factory.mktemp("plain") / "a.laz", XYZ, CODES))


@pytest.mark.parametrize("point_format", range(11))
def test_everything_else_is_exact(point_format, segmenter, tmp_path):
    """Every byte that is not a coordinate is random: flags, channels, times and extra bytes."""
    xyz, _ = landscape(0, side=120 if point_format in (1, 8) else 20)  # some with several chunks
    records = [laspy.VLR("someone", 7, "theirs", b"\0\1\2"), geo_keys(model=1, projected=2154)]
    las = make_las(xyz, np.full(len(xyz), 0), point_format, offset=(7e5, 6e6, 9), records=records)
    las.add_extra_dim(laspy.ExtraBytesParams("theirs", "3i2"))
    las.evlrs = VLRList([laspy.VLR("someone", 8, "extended", bytes(range(256)) * 300)])
    raw = las.points.array.view(np.uint8).reshape(len(xyz), -1)
    raw[:, 12:] = np.random.default_rng(0).integers(0, 256, raw[:, 12:].shape)
    las.classification = np.random.default_rng(0).integers(0, 10, len(xyz))

    suffixes = (".las",) if point_format in (4, 5, 9, 10) else (".las", ".laz")
    for suffix, other in zip(suffixes, reversed(suffixes), strict=True):
        source, copy = tmp_path / f"in{suffix}", tmp_path / f"out{other}"
        las.write(source)
        before = source.read_bytes()
        assert ok("predict", segmenter, source, "--out", copy)["changed"] > 0
        assert_exact_copy(source, copy)
        assert source.read_bytes() == before


def test_which_points_keep_their_codes(segmenter, tmp_path):
    codes = np.resize([0, 1, 2, 5, 6, 7, 18, 9], len(XYZ))
    withheld = np.arange(len(XYZ)) % 7 == 0
    source = write_las(tmp_path / "a.laz", XYZ, codes, withheld=withheld)
    counts = ok("predict", segmenter, source, "--out", tmp_path / "b.laz", "--keep", "building")
    new = laspy.read(tmp_path / "b.laz")
    kept = withheld | np.isin(codes, [6, 7, 18, 9])
    assert np.array_equal(new.classification[kept], codes[kept])
    assert set(new.classification[~kept]) <= {2, 5, 6}
    assert np.array_equal(new.confidence == 0, kept)
    assert ((new.confidence[~kept] > 1 / 3) & (new.confidence[~kept] <= 1)).all()
    assert (counts["kept"], counts["changed"]) == (kept.sum(), (new.classification != codes).sum())

    again = predicted(segmenter, tmp_path / "b.laz")
    assert np.array_equal(again.original_class, codes)
    assert np.array_equal(again.original_class_2, new.classification)


def test_labels_do_not_depend_on_old_labels_place_or_unit(segmenter, plain, tmp_path):
    feet = 'LOCAL_CS["site",LOCAL_DATUM["d",0],UNIT["foot",0.3048],AXIS["X",EAST],AXIS["Y",NORTH]]'
    state_plane = geo_keys(model=1, projected=2263, vertical_unit=9001)
    for options in (
        {"classification": np.zeros(len(XYZ), int)},
        {"offset": (500_000, 5_000_000, 100)},
        {"scale": 0.01 / 0.3048, "records": [WktCoordinateSystemVlr(feet)]},
        {"scale": (0.01 / US_FOOT, 0.01 / US_FOOT, 0.01), "records": [state_plane]},
    ):
        assert_same(
            predicted(segmenter, write_las(tmp_path / "a.laz", XYZ, CODES, **options)), plain
        )
    in_mm = write_las(tmp_path / "a.laz", XYZ, CODES, scale=10)
    assert_same(predicted(segmenter, in_mm, "--unit", "mm"), plain)
    assert "--unit mm" in refused(1, "predict", segmenter, in_mm, "--out", tmp_path / "b.laz")


def test_colour_depth_and_intensity_range_do_not_matter(segmenter, plain, tmp_path):
    def with_fields(*options, **fields):
        return predicted(segmenter, write_las(tmp_path / "a.laz", XYZ, CODES, **fields), *options)

    wide = {name: plain[name] * 257 for name in ("red", "green", "blue")}
    assert_same(with_fields(**wide, intensity=plain.intensity * 64), plain)

    # A dark point of a 16-bit file stays dark, and a dark file can be declared.
    def with_first(value):
        return with_fields(**{k: np.r_[value, v[1:]] for k, v in wide.items()}).confidence[0]

    assert (
        abs(with_first(200) - with_first(257)) < abs(with_first(200) - with_first(200 * 257)) / 20
    )
    assert not np.allclose(with_fields("--colour-bits", 16).confidence, plain.confidence)

    without = predicted(segmenter, write_las(tmp_path / "b.laz", XYZ, CODES, point_format=6))
    assert_same(with_fields(**{name: np.zeros(len(XYZ)) for name in wide}), without)
    assert (without.classification == CODES).mean() > 0.9


def test_tilings_and_quarters_agree(segmenter, tmp_path):
    xyz, codes = landscape(3, side=150)
    source = write_las(tmp_path / "whole.laz", xyz, codes)
    exact = ("--precision", "fp32")  # bf16 may round a near tie either way
    whole = predicted(segmenter, source, *exact)
    assert_same(predicted(segmenter, source, "--tile-points", 1000, *exact), whole)

    quarter = 2 * (xyz[:, 0] > 71.3) + (xyz[:, 1] > xyz[:, 0])  # one cut is diagonal
    for q in range(4):
        write_las(tmp_path / f"cut/{q % 2}/{q}.laz", xyz[quarter == q], codes[quarter == q])
    write_las(tmp_path / "cut/unrelated.laz", XYZ, CODES, offset=(-9000, 0, 0))
    assert (
        ok("predict", segmenter, tmp_path / "cut", "--out", tmp_path / "out", *exact)["files"] == 5
    )
    for q in range(4):
        assert_same(laspy.read(tmp_path / f"out/{q % 2}/{q}.laz"), whole[quarter == q])


def test_a_neighbour_from_another_sensor_keeps_its_own_scale(segmenter, plain, tmp_path):
    write_las(tmp_path / "in/a.laz", XYZ, CODES)
    write_las(tmp_path / "in/b.laz", XYZ, CODES, offset=(60, 0, 0), intensity=plain.intensity * 200)
    ok("predict", segmenter, tmp_path / "in", "--out", tmp_path / "out")
    far = XYZ[:, 0] < 10
    assert_same(laspy.read(tmp_path / "out/a.laz")[far], plain[far])


def test_a_stray_point_far_away_costs_nothing(segmenter, tmp_path):
    xyz = np.vstack([XYZ + np.array([5e5, 5e6, 0]), [0, 0, 0]])
    new = predicted(segmenter, write_las(tmp_path / "a.laz", xyz, np.r_[CODES, 1]))
    assert (new.classification[:-1] == CODES).mean() > 0.9


def test_a_folder_goes_on_past_failures_and_skips_what_is_finished(segmenter, tmp_path):
    out = tmp_path / "labelled"  # within the input, which must not make it an input
    good = write_las(tmp_path / "a é.LAZ", XYZ, CODES)
    broken = tmp_path / "broken.laz"
    broken.write_bytes(good.read_bytes()[:-3000])
    result = call("predict", segmenter, tmp_path, "--out", out, "--json")
    assert result.returncode == 1
    assert "broken.laz" in result.stderr.splitlines()[-1]
    assert (json.loads(result.stdout)["files"], [p.name for p in out.iterdir()]) == (1, [good.name])

    first = (out / good.name).read_bytes()
    write_las(broken, XYZ, CODES, offset=(900, 0, 0))
    counts = ok("predict", segmenter, tmp_path, "--out", out)
    assert (counts["files"], counts["skipped"]) == (1, 1)
    assert ok("predict", segmenter, tmp_path, "--out", out, "--overwrite")["files"] == 2
    assert (out / good.name).read_bytes() == first


def test_nothing_is_overwritten_or_half_written(segmenter, tmp_path):
    source, out = write_las(tmp_path / "a.laz", XYZ, CODES), tmp_path / "b.laz"
    (tmp_path / "link.laz").symlink_to(source)
    for same in (source, tmp_path / "link.laz", tmp_path):
        assert "is an input" in refused(
            2, "predict", segmenter, source, "--out", same, "--overwrite"
        )
    out.write_text("mine")
    assert "--overwrite" in refused(2, "predict", segmenter, source, "--out", out)

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    command = ("predict", segmenter, source, "--out", out, "--overwrite")
    assert "cannot write" in refused(1, *command, preexec_fn=fill_disk)
    assert out.read_text() == "mine"
    assert len(list(tmp_path.iterdir())) == 3


def test_damaged_files_are_refused_or_read_without_a_crash(tmp_path):
    rng = np.random.default_rng(0)
    for i in range(60):
        path = write_las(tmp_path / f"{i}.laz", XYZ[:300], CODES[:300], point_format=(3, 7)[i % 2])
        damaged = np.fromfile(path, np.uint8)
        damaged[rng.integers(90, 600 if i % 4 < 2 else len(damaged), 3)] = rng.integers(0, 256, 3)
        damaged[: len(damaged) - 200 * (i % 5 == 0)].tofile(path)
    assert "of the 60 files cannot be read" in refused(1, "info", tmp_path)


@pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian", "binary_big_endian"])
@pytest.mark.parametrize("label", [None, "scalar_Classification"])
def test_ply_is_labelled_like_las_and_otherwise_exact(encoding, label, segmenter, plain, tmp_path):
    order = ">" if "big" in encoding else "<"
    names = {"f8": "double", "f4": "float", "u1": "uchar"}
    columns = [(axis, "f8", XYZ[:, i]) for i, axis in enumerate("xyz")]
    columns += [(label, "f4", CODES)] if label else []
    columns += [(name, "u1", plain[name]) for name in ("red", "green", "blue")]
    columns += [("scalar_Intensity", "f4", plain.intensity)]
    table = np.rec.fromarrays([c[2] for c in columns], [(n, order + t) for n, t, _ in columns])
    table = np.insert(table, 5, table[0])
    table["x"][5] = np.nan
    header = f"ply\r\nformat {encoding} 1.0\r\nelement vertex {len(table)}\r\n"
    header += "".join(f"property {names[kind]} {name}\r\n" for name, kind, _ in columns)
    header += "element other 1\r\nproperty uchar a\r\nend_header\r\n"
    text = "".join(" ".join(map(str, row)) + "\r\n" for row in table.tolist()).encode()
    source, out = tmp_path / "a.ply", tmp_path / "b.ply"
    source.write_bytes(header.encode() + (text if encoding == "ascii" else table.tobytes()) + b"7")

    assert ok("predict", segmenter, source, "--out", out)["kept"] == 1
    new_header, body = out.read_bytes().split(b"end_header\r\n")
    added = "original_class" if label else "label"
    predicted = "pointveil_classification" if label else "pointveil_label"
    lines = f"confidence\r\nproperty int {added}\r\nproperty int {predicted}\r\nelement other"
    assert lines.encode() in new_header
    dtype = [*table.dtype.descr, ("confidence", order + "f4")]
    dtype += [(added, order + "i4"), (predicted, order + "i4")]
    assert body.endswith(b"7")
    rows = body[:-1]
    new = (
        np.loadtxt(rows.splitlines(), dtype) if encoding == "ascii" else np.frombuffer(rows, dtype)
    )
    assert np.array_equal(np.delete(new[label or "label"], 5), plain.classification)
    assert np.array_equal(new[predicted], np.insert(np.int32(plain.classification), 5, -1))
    for name in table.dtype.names:
        assert np.array_equal(new[added if name == label else name], table[name], equal_nan=True)
    assert ok("predict", segmenter, source, "--out", out)["skipped"] == 1
