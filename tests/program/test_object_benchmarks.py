"""Miniatures of the benchmarks of shapes, written as their makers write them."""

import json
import pickle

import h5py
import numpy as np
import plyfile
import pytest
from helpers import CLASSIFY, PARTS, ROOT, call, ok, refused

UPRIGHT = (np.random.default_rng(0).normal(size=(6, 60, 3)) * [1, 2, 4]).astype("f4")
Y_UP = UPRIGHT[..., [0, 2, 1]] * np.float32([1, 1, -1])
WITH_NORMALS = np.concatenate([Y_UP, np.ones_like(Y_UP)], -1)
CLASSES = np.array([0, 23, 23, 0, 23, 0])
NAMES = {0: "airplane", 23: "night_stand"}
SPLITS = {"train": slice(0, 4), "test": slice(4, 6)}


def made(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_lists(names, pattern):
    for split, rows in SPLITS.items():
        made(pattern(split)).write_text("\n".join(names[rows]), newline="\r\n")


def write_h5(path, rows, labels=CLASSES):
    with h5py.File(made(path), "w") as file:
        file.create_dataset("data", data=Y_UP[rows], compression="gzip")
        file.create_dataset("label", data=labels[rows, None], dtype="u1", compression="gzip")


def shapenet55(root):
    names = [f"{'04379243' if code else '02691156'}-m{n}.npy" for n, code in enumerate(CLASSES)]
    for name, points in zip(names, Y_UP, strict=True):
        np.save(made(root / "shapenet_pc" / name), points)
    write_lists(names, lambda split: root / f"ShapeNet-55/{split}.txt")
    return "ShapeNet55", "table"


def modelnet_text(root):
    names = [f"{NAMES[code]}_{n:04}" for n, code in enumerate(CLASSES)]
    for name, points in zip(names, WITH_NORMALS, strict=True):
        np.savetxt(made(root / name[:-5] / f"{name}.txt"), points, delimiter=",")
    write_lists(names, lambda split: root / f"modelnet40_{split}.txt")
    (root / "modelnet40_shape_names.txt").write_text("airplane\nnight_stand\n")
    (root / "modelnet40_train_8192pts_fps.dat").write_text("a cache, which is not needed")
    return "ModelNet text", "night_stand"


def modelnet_cache(root):
    for protocol, (split, rows) in zip((2, 5), SPLITS.items(), strict=True):
        lists = [list(WITH_NORMALS[rows]), [np.array([code], "i4") for code in CLASSES[rows]]]
        made(root / f"modelnet40_{split}_8192pts_fps.dat").write_bytes(
            pickle.dumps(lists, protocol)
        )
    return "ModelNet cache", "night_stand"


def modelnet_hdf5(root):
    for name, rows in (("train0", slice(0, 3)), ("train1", slice(3, 4)), ("test0", slice(4, 6))):
        write_h5(root / f"ply_data_{name}.h5", rows)
    (root / "train_files.txt").write_text("data/stale/ply_data_train0.h5\n")
    return "ModelNet HDF5", "night_stand"


def modelnet_episodes(root, number=0):
    items = list(zip(WITH_NORMALS, CLASSES.clip(0, 1).tolist(), CLASSES, strict=True))
    episode = {split: items[rows] for split, rows in SPLITS.items()}
    made(root / f"2way_2shot/{number}.pkl").write_bytes(pickle.dumps(episode, 4))
    return "ModelNet few-shot", "night_stand"


def scanobjectnn(root):
    labels = CLASSES.clip(0, 10)
    for split, rows in zip(("training", "test"), SPLITS.values(), strict=True):
        write_h5(root / f"main_split/{split}_objectdataset.h5", rows, labels)
        hardest = f"{split}_objectdataset_augmentedrot_scale75.h5"
        write_h5(root / "main_split" / hardest, rows, labels + 1)
        write_h5(root / "main_split_nobg" / hardest, rows, labels + 2)
        write_h5(root / f"main_split_nobg/{split}_objectdataset.h5", rows, labels + 3)
        write_h5(root / f"split1/{split}_objectdataset.h5", rows, labels + 4)
    return "ScanObjectNN", "bed"


def shapenet_part(root, normals=True):
    names = [f"{'04379243' if code else '02691156'}/m{n}" for n, code in enumerate(CLASSES)]
    for name, points, code in zip(names, WITH_NORMALS, CLASSES, strict=True):
        upper = points[:, 1] > 0
        if normals:
            np.savetxt(made(root / f"{name}.txt"), np.c_[points, upper + (47 if code else 0)])
        else:
            np.savetxt(made(root / f"{name.replace('/', '/points/')}.pts"), points[:, :3])
            np.savetxt(made(root / f"{name.replace('/', '/points_label/')}.seg"), upper + 1, "%d")
    (root / "synsetoffset2category.txt").write_text("Airplane\t02691156\nTable\t04379243\n")
    for split, listed in (("train", names[:3]), ("val", names[3:4]), ("test", names[4:])):
        path = made(root / f"train_test_split/shuffled_{split}_file_list.json")
        path.write_text(json.dumps([f"shape_data/{name}" for name in listed]))
    return "ShapeNetPart", "Table"


@pytest.fixture(scope="module")
def upright_features(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("upright")
    np.save(folder / "a.npy", UPRIGHT)
    ok("embed", run, folder / "a.npy", "--precision", "fp32", "--out", folder / "x.npy")
    return np.load(folder / "x.npy")


@pytest.mark.parametrize(
    "write",
    [
        shapenet55,
        modelnet_text,
        modelnet_cache,
        modelnet_hdf5,
        modelnet_episodes,
        scanobjectnn,
        shapenet_part,
    ],
)
def test_a_benchmark_is_read_as_downloaded_with_z_up(write, run, upright_features, tmp_path):
    layout, second_class = write(tmp_path / "download/unzipped")
    facts = ok("info", tmp_path / "download")
    assert (facts["layout"], facts["splits"]) == (layout, {"train": 4, "test": 2})
    assert facts["classes"][1] == {"class": second_class, "train": 2, "test": 1}
    assert facts["warnings"] == []
    ok("embed", run, tmp_path / "download", "--precision", "fp32", "--out", tmp_path / "x.npy")
    gaps = np.abs(np.load(tmp_path / "x.npy")[:, None] - upright_features).max(2)
    assert gaps.min(0).max() < 1e-3


def test_lists_tell_of_files_that_are_missing_or_not_listed(tmp_path):
    shapenet55(tmp_path)
    (tmp_path / "shapenet_pc/02691156-m0.npy").rename(tmp_path / "shapenet_pc/02691156-new.npy")
    assert "1 of the 6 files in the official lists are missing" in call("info", tmp_path).stderr
    assert (
        ok("finetune", tmp_path, *CLASSIFY, "--steps", 0, "--out", tmp_path / "r")["samples"] == 3
    )
    modelnet_hdf5(tmp_path / "other")
    assert "name the folder of one" in refused(2, "info", tmp_path)


def test_a_run_keeps_its_variant_of_scanobjectnn(tmp_path):
    data, run = tmp_path / "h5_files", tmp_path / "run"
    scanobjectnn(data)
    recipe = tmp_path / "scanobjectnn-hardest"
    recipe.write_text((ROOT / "tests/program/tiny-classify.yaml").read_text())
    ok("finetune", data, "--task", "classify", "--recipe", recipe, "--steps", 1, "--out", run)
    scores = ok("evaluate", run, data)
    assert scores["variant"] == "pb-t50-rs"
    assert [row["class"] for row in scores["per_class"]] == ["bin", "pillow"]
    assert ok("info", data, "--variant", "OBJ-ONLY")["classes"][0]["class"] == "cabinet"
    assert "has no 'pb-t25'" in refused(2, "info", data, "--variant", "pb-t25")


def test_fewshot_runs_the_published_episodes(run, tmp_path):
    for number in range(2):
        modelnet_episodes(tmp_path, number)
    command = ("fewshot", run, tmp_path, "--ways", 2, "--shots", 2, "--steps", 2)
    result = ok(*command, "--episodes", 2)
    assert result["split"] == "published episodes"
    assert [(e["classes"], e["queries"]) for e in result["episodes"]] == [
        ([*NAMES.values()], 2)
    ] * 2
    assert "no episode 2way_2shot/9.pkl" in refused(2, *command)


@pytest.mark.parametrize("normals", [True, False])
def test_shapenet_part_has_global_parts_and_is_labelled_where_it_lies(normals, tmp_path):
    data, run = tmp_path / "data", tmp_path / "run"
    shapenet_part(data, normals)
    assert ok("finetune", data, *PARTS, "--steps", 100, "--out", run)["samples"] == 4
    assert ok("evaluate", run, data)["accuracy"] > 75
    ok("predict", run, next(data.rglob("m4.[tp]*")), "--out", tmp_path / "a.ply")
    points = plyfile.PlyData.read(tmp_path / "a.ply")["vertex"]
    assert np.allclose(points["y"], Y_UP[4, :, 1])
    assert np.mean(points["part_2" if normals else "part"] == 47 + (points["y"] > 0)) > 0.75
