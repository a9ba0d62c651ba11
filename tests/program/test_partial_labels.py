"""Codes that mean "any class but ...", as in surveys that label only the ground."""

import numpy as np
import pytest
from helpers import call, model_bytes, ok, refused
from scans import SEGMENT, landscape, write_las


def write_producers(folder, name):
    """One producer labels all classes, and the other only the ground."""
    for seed in range(2):
        xyz, codes = landscape(seed)
        labels = np.where(codes == 2, 2, 1 if seed else codes)
        write_las(folder / f"train/{seed}/a.laz", xyz, codes, classification=labels)
    (folder / "train/1/classes.txt").write_text(f"1 {name}\n")
    return folder


def test_a_partial_label_teaches_what_a_point_is_not(tmp_path):
    """One point of a tree has a full label. All else above the ground has the code 1."""
    xyz, codes = landscape(0)
    labels = np.where(codes == 2, 2, 1)
    labels[np.flatnonzero(codes == 5)[0]] = 5
    write_las(tmp_path / "train/a.laz", xyz, codes, classification=labels)
    xyz, codes = landscape(1)
    write_las(tmp_path / "test/b.laz", xyz, codes, classification=np.where(codes == 2, 2, 5))

    scores = {}
    for name in ("unclassified", "any class but ground"):
        (tmp_path / "train/classes.txt").write_text(f"1 {name}\n")
        run = tmp_path.parent / f"{tmp_path.name}-{len(name)}"
        ok("finetune", tmp_path, *SEGMENT, "--steps", 100, "--out", run)
        scores[name] = ok("evaluate", run, tmp_path)["miou"]
    assert scores["any class but ground"] > 95
    assert scores["any class but ground"] > scores["unclassified"] + 5


def test_every_spelling_gives_the_same_model(tmp_path):
    names = ("any class but ground or building", "Any Class But 2, 6", "any_class_but_Building,2")
    models = set()
    for number, name in enumerate(names):
        data, run = write_producers(tmp_path / str(number), name), tmp_path / f"run{number}"
        said = call("finetune", data, *SEGMENT, "--steps", 2, "--out", run).stderr
        assert "Learning 3 classes" in said and f"{name}: {(landscape(1)[1] != 2).sum()}" in said
        assert "has only ground labelled" not in said
        models.add(model_bytes(run)[-20_000:])
    assert len(models) == 1


def test_an_unknown_class_is_named(tmp_path):
    data = write_producers(tmp_path / "data", "any class but gruond")
    said = refused(2, "finetune", data, *SEGMENT, "--out", tmp_path / "run")
    assert "classes.txt" in said and "'gruond'" in said and "'ground'" in said


def test_evaluate_counts_an_excluded_class_as_a_false_positive(segmenter, tmp_path):
    xyz, codes = landscape(2)
    labels = np.where((codes == 2) & (xyz[:, 0] < 20), 2, 1)  # half the ground is called not ground
    write_las(tmp_path / "a.laz", xyz, codes, classification=labels)

    def ground_iou():
        return ok("evaluate", segmenter, tmp_path)["per_class"][0]["iou"]

    assert ground_iou() > 95
    (tmp_path / "classes.txt").write_text("1 any class but ground\n")
    assert ground_iou() == pytest.approx(100 * (labels == 2).sum() / (codes == 2).sum(), abs=4)


def test_predict_labels_the_points_of_a_partial_label(segmenter, tmp_path):
    xyz, codes = landscape(2)
    write_las(tmp_path / "in/a.laz", xyz, codes, classification=np.where(codes == 2, 2, 1))
    (tmp_path / "in/classes.txt").write_text("1 any class but ground\n")
    assert ok("predict", segmenter, tmp_path / "in", "--out", tmp_path / "out")["kept"] == 0
