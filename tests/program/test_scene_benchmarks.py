"""Miniatures of the benchmarks of scenes, written as their makers write them."""

import json
import zipfile

import numpy as np
import plyfile
import pytest
import torch
from helpers import call, ok, refused
from scans import SEGMENT

POINTS = 600
KINDS = np.arange(POINTS) % 6 // 2 + (np.arange(POINTS) % 6 == 1) * 2  # 100, 200 and 300 of each
SCENES = ("scene0000_00", "scene0001_01", "scene0011_00")  # room 11 is officially for validation


def made(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def room(seed):
    rng = np.random.default_rng(seed)
    return np.c_[rng.uniform(0, 3, (POINTS, 2)), KINDS, rng.integers(0, 256, (POINTS, 3))]


def write_mesh(path, points, *labels):
    fields = [(a, "f4") for a in "xyz"] + [(c, "u1") for c in ("red", "green", "blue")]
    fields += [("label", "u2")] * len(labels)
    vertices = np.rec.fromarrays([*points.T, *labels], fields)
    faces = np.array([([0, 1, 2],)], [("vertex_indices", "i4", 3)])
    elements = (plyfile.PlyElement.describe(*e) for e in ((vertices, "vertex"), (faces, "face")))
    plyfile.PlyData(list(elements)).write(made(path))


def scannet(root):
    ids = np.array([13, 39, 2])[KINDS]
    for seed, scene in enumerate(SCENES):
        stem = root / "scans" / scene / scene
        write_mesh(stem.with_name(f"{scene}_vh_clean_2.ply"), room(seed))
        write_mesh(stem.with_name(f"{scene}_vh_clean.ply"), room(9))
        stem.with_suffix(".txt").write_text("axisAlignment = 1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1\n")
        if seed != 1:
            write_mesh(stem.with_name(f"{scene}_vh_clean_2.labels.ply"), room(seed), ids)
            continue
        segments = {"segIndices": (KINDS * 70 + 5).tolist()}
        stem.with_name(f"{scene}_vh_clean_2.0.010000.segs.json").write_text(json.dumps(segments))
        groups = [{"label": "trash can", "segments": [75]}, {"label": "floor", "segments": [145]}]
        stem.with_suffix(".aggregation.json").write_text(json.dumps({"segGroups": groups}))
    table = "id\traw_category\tcategory\tnyu40id\n1\ttrash can\t\t39\n2\tfloor\tfloor\t2\n"
    (root / "scannetv2-labels.combined.tsv").write_text(table)
    return "ScanNet", "val", ((39, "other furniture"), (2, "floor"))


def votenet(root):
    for seed, scene in enumerate(SCENES):
        np.save(made(root / f"{scene}_vert.npy"), room(seed).astype("f4"))
        np.save(root / f"{scene}_sem_label.npy", np.array([50, 39, 2], "u4")[KINDS])
        np.save(root / f"{scene}_ins_label.npy", KINDS)
        np.save(root / f"{scene}_bbox.npy", np.ones((4, 7)))
    return "ScanNet from VoteNet", "val", ((39, "other furniture"), (2, "floor"))


def write_pointcept(root, folders, name, labels):
    for seed, folder in enumerate(folders):
        np.save(made(root / folder / "coord.npy"), room(seed)[:, :3].astype("f4"))
        np.save(root / folder / "color.npy", room(seed)[:, 3:].astype("u1"))
        np.save(root / folder / f"{name}.npy", labels)
        np.save(root / folder / "instance.npy", labels)


def pointcept_scannet(root):
    folders = [
        f"{split}/{scene}" for split, scene in zip(("train", "train", "val"), SCENES, strict=True)
    ]
    write_pointcept(root, folders, "segment20", np.array([-1, 19, 1])[KINDS])
    return "ScanNet from Pointcept", "val", ((39, "other furniture"), (2, "floor"))


def pointcept_s3dis(root):
    folders = ("Area_1/office_1", "Area_6/office_1", "Area_5/office_1")
    write_pointcept(root, folders, "segment", np.array([-1, 12, 1], "i2")[KINDS, None])
    return "S3DIS from Pointcept", "test", ((12, "clutter"), (1, "floor"))


def s3dis(root):
    for seed, area in enumerate((1, 6, 5)):
        folder = root / f"Area_{area}/office_1/Annotations"
        for kind, name in enumerate(("wall_1", "stairs_1", "floor_1")):
            np.savetxt(made(folder / f"{name}.txt"), room(seed)[kind == KINDS], "%.3f")
        np.savetxt(folder.parent / "office_1.txt", room(seed))
    floor = (folder / "floor_1.txt").read_bytes()
    (folder / "floor_1 (1).txt").write_bytes(floor)
    damaged = b"\n" + floor.replace(b" ", b"\0", 1) + b"1 2 3 4 5 103.0\x100000\n"
    (folder / "floor_1.txt").write_bytes(damaged)
    (folder / "Icon").touch()
    return "S3DIS", "test", ((12, "clutter"), (1, "floor"))


def semantic_kitti(root):
    for seed, sequence in enumerate(("00", "10", "08")):
        folder = root / "sequences" / sequence
        room(seed)[:, :4].astype("f4").tofile(made(folder / "velodyne/000000.bin"))
        labels = np.array([52, 252, 60], "u4")[KINDS] + (7 << 16)
        labels.tofile(made(folder / "labels/000000.label"))
        np.savetxt(folder / "poses.txt", np.ones((9, 12)))
    return "SemanticKITTI", "val", ((1, "car"), (9, "road"))


@pytest.mark.parametrize(
    "write", [scannet, votenet, pointcept_scannet, pointcept_s3dis, s3dis, semantic_kitti]
)
def test_a_benchmark_is_read_as_downloaded(write, tmp_path):
    data, run = tmp_path / "download", tmp_path / "run"
    layout, held_out, classes = write(data / "unzipped")
    facts = ok("info", data)
    assert (facts["layout"], facts["splits"]) == (layout, {"train": 2, held_out: 1})
    assert (facts["points"], facts["warnings"]) == (3 * POINTS, [])
    assert ("intensity" if write is semantic_kitti else "red") in facts["fields"]
    for (code, name), count in zip(classes, (200, 300), strict=True):
        assert {"code": code, "class": name, "train": 2 * count, held_out: count} in facts[
            "classes"
        ]

    ok("finetune", data, *SEGMENT, "--steps", 2, "--out", run)
    scores = ok("evaluate", run, data)
    assert (scores["split"], scores["scored"]) == (held_out, 600 if write is s3dis else 500)
    assert ok("predict", run, data, "--out", tmp_path / "out")["points"] == 3 * POINTS
    assert sum(path.is_file() for path in (tmp_path / "out").rglob("*")) == 3


def test_scannet_follows_the_lists_that_are_with_it(tmp_path):
    scannet(tmp_path)
    write_mesh(tmp_path / "scans_test/scene0707_00/scene0707_00_vh_clean_2.ply", room(5))
    assert ok("info", tmp_path)["splits"] == {"train": 2, "val": 1, "test": 1}
    for split, names in (("train", SCENES[2:]), ("val", SCENES[:2]), ("test", ["scene0707_00"])):
        (tmp_path / f"scannetv2_{split}.txt").write_text("\n".join(names))
    assert ok("info", tmp_path)["splits"] == {"train": 1, "val": 2, "test": 1}


def test_damage_in_a_benchmark_is_told(tmp_path):
    s3dis(tmp_path / "a")
    assert "left out 1 rows" in call("info", tmp_path / "a").stderr
    semantic_kitti(tmp_path / "b")
    (tmp_path / "b/sequences/08/labels/000000.label").write_bytes(bytes(40))
    assert "600 points, and there are 10 labels" in refused(1, "info", tmp_path / "b")


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize("convert", [np.array, torch.tensor])
def test_the_data_efficient_lists_choose_the_labels(zipped, convert, tmp_path):
    data = tmp_path / "data"
    scannet(data)
    floor, other = np.flatnonzero(KINDS == 2), np.flatnonzero(KINDS == 1)
    rows = {SCENES[0]: convert(np.r_[floor[:19], other[:1]]), SCENES[1]: convert(other[:40])[::2]}
    points = made(data / "tasks/points/points20")
    torch.save(rows, points, _use_new_zipfile_serialization=zipped)
    with zipfile.ZipFile(data / "tasks/limited-reconstruction-scenes.zip", "w") as archive:
        archive.writestr("scenes/5.txt", SCENES[1] + "\n")

    def note(labels, out):
        return call(
            "finetune", data, *SEGMENT, "--labels", labels, "--steps", 0, "--out", tmp_path / out
        ).stderr

    assert "2 floor: 19, 39 other furniture: 21" in note("20/scene", "a")
    assert "2 floor: 19, 39 other furniture: 21" in note(points.rename(tmp_path / "mine"), "b")
    assert "scenes/5.txt lists" in note("5%", "c")
    torch.save({SCENES[0]: convert([POINTS])}, tmp_path / "mine")
    assert "labels point 600" in note(tmp_path / "mine", "d")


def test_your_own_classes_and_splits_go_before_a_benchmarks(tmp_path):
    semantic_kitti(tmp_path / "a")
    np.full(POINTS, 7, "u4").tofile(tmp_path / "a/sequences/00/labels/000000.label")
    assert "7 is not one of SemanticKITTI's" in refused(1, "info", tmp_path / "a")
    (tmp_path / "a/classes.txt").write_text("7 pipe\n")
    assert ok("info", tmp_path / "a")["classes"][0] == {
        "code": 7,
        "class": "pipe",
        "train": POINTS,
        "val": 0,
    }

    s3dis(tmp_path / "b")
    (tmp_path / "b/classes.txt").write_text("stairs\nwall\n")
    assert [row["test"] for row in ok("info", tmp_path / "b")["classes"]] == [300, 200, 100]

    scannet(tmp_path / "c/test")
    write_mesh(tmp_path / "c/mine.ply", room(0))
    result = call("info", tmp_path / "c", "--json")
    assert json.loads(result.stdout)["splits"] == {"test": 3}
    assert "mine.ply" in result.stderr
