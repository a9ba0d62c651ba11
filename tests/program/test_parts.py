import shutil

import numpy as np
import pytest
from helpers import PARTS, ok, refused, tool, write_ply

ROW = np.dtype(
    [("xyz", "<f8", 3), ("confidence", "<f4"), ("part", "<i4"), ("pointveil_part", "<i4")]
)


def rows_of(path, count):
    return np.frombuffer(path.read_bytes().split(b"end_header\n")[1], ROW, count)


def test_training_beats_its_control_and_scores_as_the_benchmark_does(
    part_labeller, tools, tmp_path
):
    assert ok("evaluate", part_labeller, tools)["miou_instance"] > 85
    ok("finetune", tools, *PARTS, "--steps", 0, "--out", tmp_path / "untrained")
    assert ok("evaluate", tmp_path / "untrained", tools)["miou_instance"] < 50

    rough = tmp_path / "rough"  # so that there are errors to count
    ok("finetune", tools, *PARTS, "--steps", 3, "--out", rough)
    scores = ok("evaluate", rough, tools)
    assert scores["miou_instance"] < 100

    assert ok("predict", rough, tools / "test_points.npy", "--out", tmp_path / "out")["files"] == 4
    ious = []
    for i, truth in enumerate(np.load(tools / "test_parts.npy")):
        said = rows_of(tmp_path / f"out/{i}.ply", 200)["part"]
        assert set(said) <= set(truth)
        ious.append(
            np.mean(
                [
                    ((said == p) & (truth == p)).sum() / ((said == p) | (truth == p)).sum()
                    for p in set(truth)
                ]
            )
        )
    assert scores["miou_instance"] == pytest.approx(100 * np.mean(ious))
    assert scores["miou_class"] == pytest.approx(50 * (np.mean(ious[:3]) + ious[3]))


def test_every_point_of_a_file_gets_its_part_and_keeps_its_place(part_labeller, tmp_path):
    xyz, truth = tool(1, np.random.default_rng(1))
    xyz += [500000, 5000000, 0]
    xyz[5] = np.nan
    np.save(tmp_path / "a.npy", xyz)
    result = ok("predict", part_labeller, tmp_path / "a.npy", "--out", tmp_path / "a.ply")
    assert [(row["class"], row["class_guessed"]) for row in result["per_file"]] == [
        ("plunger", True)
    ]
    rows = rows_of(tmp_path / "a.ply", 200)
    np.testing.assert_array_equal(rows["xyz"], xyz)
    assert rows["part"][5] == -1
    assert (rows["part"] == truth).mean() > 0.9

    source = write_ply(tmp_path / "in/b.ply", xyz, weight=np.arange(200))
    ok("predict", part_labeller, source.parent, "--category", "Mace", "--out", tmp_path / "out")
    lines = (tmp_path / "out/b.ply").read_text().split("end_header\n")
    assert "property int part\n" in lines[0]
    table = np.loadtxt(lines[1].splitlines())
    np.testing.assert_array_equal(table[:, :4], np.column_stack([xyz, np.arange(200)]))
    assert set(table[:, 5]) <= {-1, 1, 7}
    assert "exists" in refused(2, "predict", part_labeller, source, "--out", tmp_path / "out")
    assert "is an input" in refused(
        2, "predict", part_labeller, source, "--out", source, "--overwrite"
    )


def test_a_mesh_keeps_its_faces(part_labeller, tmp_path):
    (tmp_path / "a.off").write_text("OFF\n4 2 0\n0 0 0\n1 0 0\n0 1 0\n0 0 3\n3 0 1 2\n3 0 1 3\n")
    ok("predict", part_labeller, tmp_path / "a.off", "--out", tmp_path / "a.ply")
    facts = ok("info", tmp_path / "a.ply")
    assert (facts["points"], facts["faces"], facts["fields"]) == (
        4,
        2,
        ["confidence", "part", "pointveil_part"],
    )


def test_ply_files_without_classes_are_one_category(tmp_path):
    rng = np.random.default_rng(0)
    for i in range(10):
        xyz, parts = tool(0, rng)
        write_ply(
            tmp_path / f"data/{i}.ply", xyz, scalar_Part=np.where(np.arange(200) % 9, parts, -1)
        )
    trained = ok("finetune", tmp_path / "data", *PARTS, "--steps", 60, "--out", tmp_path / "run")
    scores = ok("evaluate", tmp_path / "run", tmp_path / "data")
    assert (trained["samples"] + scores["scored"], scores["split"]) == (10, "held-out shapes")
    assert scores["miou_instance"] > 80


@pytest.mark.parametrize("task", ["classify", "parts"])
@pytest.mark.parametrize(
    "settings",
    [
        "name=point-mae width=24 depth=3 patches=8",
        "name=sparse-unet widths=8,8 blocks=1",
        "name=eq-net widths=8,8,8 query_width=12 feed_forward=8 rounds=1",
    ],
)
def test_any_encoder_serves_either_head(task, settings, tools, tmp_path):
    changes = [f"--set=encoder.{setting}" for setting in settings.split()]
    small = ("--set", "input.points=128", "--batch", 4, "--steps", 2, "--out", tmp_path)
    assert ok("finetune", tools, "--task", task, *changes, *small)["skipped"] == 0
    assert ok("evaluate", tmp_path, tools)["scored"] == 4


def test_parts_that_the_model_lacks_count_as_wrong(part_labeller, tools, tmp_path):
    data = shutil.copytree(tools, tmp_path / "data")
    np.save(data / "test_parts.npy", np.load(tools / "test_parts.npy") + 100)
    scores = ok("evaluate", part_labeller, data)
    assert (scores["miou_instance"], scores["accuracy"]) == (0, 0)


def test_a_large_face_keeps_its_part_beside_a_small_one(tmp_path):
    names = "".join(f"property float {name}\n" for name in ("x", "y", "z", "part"))
    faces = "element face 2\nproperty list uchar int vertex_indices\n"
    rows = "0 0 0 0\n9 0 0 0\n0 9 0 0\n3 3 1 1\n6 3 1 1\n3 6 1 1\n3 0 1 2\n3 3 4 5\n"
    mesh = tmp_path / "a.ply"
    mesh.write_text(f"ply\nformat ascii 1.0\nelement vertex 6\n{names}{faces}end_header\n{rows}")
    ok("finetune", mesh, *PARTS, "--steps", 0, "--out", tmp_path / "run")
    points = np.sum(ok("evaluate", tmp_path / "run", mesh)["confusion"], 1)
    assert points[1] / points.sum() == pytest.approx(0.1, abs=0.015)  # its share of the area
