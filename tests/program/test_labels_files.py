"""Semantic3D, and its `.labels` files beside other clouds."""

import laspy
import numpy as np
import pytest
from helpers import call, ok, refused
from scans import SEGMENT, assert_exact_copy, geo_keys, landscape, write_las


def write_station(path, seed, labels_in=None):
    """Ground is natural terrain (2), and a tenth of the points are unlabelled."""
    xyz, codes = landscape(seed, side=20)
    rng = np.random.default_rng(seed)
    labels = np.where(rng.random(len(xyz)) < 0.1, 0, np.choose(codes - 2, [2, 0, 0, 3, 5]))
    rows = np.c_[xyz, rng.integers(0, 250, (len(xyz), 4))]
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, rows, "%.3f %.3f %.3f %d %d %d %d")
    if labels_in:
        labels_in.mkdir(exist_ok=True)
        np.savetxt(labels_in / f"{path.stem}.labels", labels, "%d")
    return rows, labels


def counts_of(facts):
    return {row["code"]: row["points"] for row in facts["classes"]}


def expected_counts(labels):
    codes, counts = np.unique(np.where(labels == 0, -1, labels), return_counts=True)
    return dict(zip(codes, counts, strict=True))


def test_semantic3d_trains_scores_and_labels(tmp_path):
    data, run = tmp_path / "data", tmp_path / "run"
    write_station(data / "train/a.txt", 1, data / "train")
    write_station(data / "train/b.txt", 2, data / "train/sem8_labels_training")
    write_station(data / "train/unlabelled.txt", 3)
    rows, labels = write_station(data / "test/c.txt", 4, data / "test")
    facts = ok("info", data)
    assert (facts["layout"], facts["splits"]) == ("Semantic3D", {"train": 3, "test": 1})
    assert facts["fields"] == ["intensity", "red", "green", "blue", "label"]
    assert counts_of(ok("info", data / "test/c.txt")) == expected_counts(labels)

    ok("finetune", data, *SEGMENT, "--steps", 3, "--out", run)
    for source in (data, data / "test/c.txt"):
        scores = {row["class"]: row["points"] for row in ok("evaluate", run, source)["per_class"]}
        names = {2: "natural terrain", 3: "high vegetation", 5: "buildings"}
        assert scores == {name: (labels == code).sum() for code, name in names.items()}

    ok("predict", run, data / "test/c.txt", "--out", tmp_path / "c.las")
    las = laspy.read(tmp_path / "c.las")
    assert np.array_equal(las.intensity, rows[:, 3])
    assert np.array_equal(las.blue, rows[:, 6] * 257)
    assert np.array_equal(las.original_class, np.where(labels == 0, -1, labels))
    assert set(las.classification) <= {2, 3, 5}
    assert ok("predict", run, data, "--out", tmp_path / "out")["files"] == 4


def test_a_test_scan_alone_is_known_by_its_name(tmp_path):
    write_station(tmp_path / "sg27_station3_intensity_rgb.txt", 1)
    facts = ok("info", tmp_path / "sg27_station3_intensity_rgb.txt")
    assert facts["fields"] == ["intensity", "red", "green", "blue"]


@pytest.mark.parametrize(
    ("last_line", "cause"),
    [
        ("", "has 1599 labels"),
        ("2\n2\n", "has 1601 labels"),
        ("tree\n", 'a.labels: line 1600: "tree" is not a label'),
        ("2 3\n", "line 1600"),
        ("2.5\n", "line 1600: its label 2.5"),
        ("9\n", "classes.txt"),
    ],
)
def test_bad_labels_are_named(last_line, cause, tmp_path):
    write_station(tmp_path / "a.txt", 1)
    (tmp_path / "a.labels").write_text("2\r\n" * 1599 + last_line)
    assert cause in refused(1, "finetune", tmp_path, *SEGMENT, "--out", tmp_path / "run")
    assert "name the cloud" in refused(2, "info", tmp_path / "a.labels")


@pytest.mark.parametrize(("names", "zero"), [("2 soil\n9 wall\n", -1), ("0 soil\n9 wall\n", 0)])
def test_own_classes_take_the_place_of_the_benchmarks(names, zero, tmp_path):
    write_station(tmp_path / "a.txt", 1)
    (tmp_path / "a.labels").write_text("0\n" * 600 + "9\n" * 1000)
    (tmp_path / "classes.txt").write_text(names)
    assert counts_of(ok("info", tmp_path / "a.txt")) == {zero: 600, 9: 1000}
    assert "wall" in [row["class"] for row in ok("info", tmp_path)["classes"]]


def test_labels_beside_las_replace_its_classification_and_nothing_else(segmenter, tmp_path):
    xyz, codes = landscape(1, side=20)
    (tmp_path / "in").mkdir()
    withheld = np.arange(len(xyz)) < 100
    source = write_las(
        tmp_path / "in/a.laz", xyz, codes, records=[geo_keys(projected=2263)], withheld=withheld
    )
    labels = np.arange(len(xyz)) % 3 * 10
    np.savetxt(tmp_path / "in/a.labels", labels, "%d")
    facts = ok("info", source)
    assert counts_of(facts) == expected_counts(labels)
    assert facts["metres_per_unit"] == pytest.approx(1200 / 3937)
    found = {row["code"]: row["all"] for row in ok("info", tmp_path / "in")["classes"]}
    assert found[10] == (labels[~withheld] == 10).sum()
    result = call("predict", segmenter, tmp_path / "in", "--unit", "m", "--out", tmp_path / "out")
    assert "Ignoring" not in result.stderr
    assert_exact_copy(source, tmp_path / "out/a.laz")
