"""Miniatures of the benchmarks of detection, written as their makers write them. Each holds yards,
so a detector of yards finds the boxes only if they are read right."""

import json
import pickle
import struct

import numpy as np
import pytest
import scipy.io
import torch
from boxes import best_ious, detect, found_in, learnt, yard
from helpers import call, ok
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from test_scene_benchmarks import SCENES, made, write_mesh

CENTERPOINT = detect("centerpoint")


def coloured(xyz, white):
    return np.c_[xyz, np.full((len(xyz), 3), white / 2)]


def scannet(root):
    c, s = np.cos(1), np.sin(1)
    alignment = np.array([[c, -s, 0, 3], [s, c, 0, -7], [0, 0, 1, 0.5], [0, 0, 0, 1]])
    for seed, scene in enumerate(SCENES):
        xyz, owners, _, names = yard(seed, turn=0)
        stem = root / "scans" / scene / scene
        raw = (xyz - alignment[:3, 3]) @ alignment[:3, :3]
        write_mesh(stem.with_name(f"{scene}_vh_clean_2.ply"), coloured(raw, 254))
        stem.with_suffix(".txt").write_text("axisAlignment = " + " ".join(map(str, alignment.flat)))
        segments = json.dumps({"segIndices": (owners * 7 + 9).tolist()})
        stem.with_name(f"{scene}_vh_clean_2.0.010000.segs.json").write_text(segments)
        objects = enumerate(["floor", *names, "crate"])  # the last has no vertex
        groups = [{"objectId": i, "label": name, "segments": [i * 7 + 2]} for i, name in objects]
        stem.with_suffix(".aggregation.json").write_text(json.dumps({"segGroups": groups}))
    table = "raw_category\tnyu40id\ncrate\t7\npost\t3\nfloor\t2\n"
    (root / "scannetv2-labels.combined.tsv").write_text(table)
    return "table", "cabinet"


def scannet_export(root):
    for seed, scene in enumerate(SCENES):
        xyz, owners, boxes, names = yard(seed, turn=0)
        ids = np.array([7 if name == "crate" else 3 for name in names] + [2])
        np.save(made(root / f"{scene}_vert.npy"), coloured(xyz, 254).astype("f4"))
        np.save(root / f"{scene}_sem_label.npy", ids[owners].astype("u4"))
        np.save(root / f"{scene}_ins_label.npy", (owners + 2).astype("u4"))
        np.save(root / f"{scene}_bbox.npy", np.c_[boxes[:, :6], ids[:-1]])
    return "table", "cabinet"


def sunrgbd(root):
    for seed, split in enumerate(("train", "train", "val")):
        xyz, _, boxes, names = yard(seed)
        folder = root / f"sunrgbd_pc_bbox_votes_50k_v1_{split}"
        np.savez_compressed(made(folder / f"{seed:06}_pc.npz"), pc=coloured(xyz, 1))
        codes = [1 if name == "crate" else 6 for name in names]
        np.save(folder / f"{seed:06}_bbox.npy", np.c_[boxes * [1, 1, 1, 0.5, 0.5, 0.5, -1], codes])
    return "table", "dresser"


def sunrgbd_extracted(root):
    for seed in range(3):
        xyz, _, boxes, names = yard(seed)
        points = {"instance": coloured(xyz, 1).astype("f4" if seed else "f8")}
        scipy.io.savemat(made(root / f"depth/{seed:06}.mat"), points, do_compression=seed > 0)
        np.savetxt(made(root / f"calib/{seed:06}.txt"), np.ones((2, 9)))
        rows = ["lamp 1 1 1 1 0 0 0 1 1 1 1 0"]
        for (x, y, z, length, width, height, yaw), name in zip(boxes, names, strict=True):
            values = (x, y, z, width / 2, length / 2, height / 2, np.cos(yaw), np.sin(yaw))
            rows.append(
                " ".join(["table" if name == "crate" else "dresser", "1 1 1 1", *map(str, values)])
            )
        made(root / f"label_v1/{seed:06}.txt").write_text("\n".join(rows))
    (root / "train_data_idx.txt").write_text("0\n1\n")
    (root / "val_data_idx.txt").write_text("2\n")
    return "table", "dresser"


def kitti(root):
    calibration = "P2: 50 0 600 0 0 50 200 0 0 0 1 0\nR0_rect: 1 0 0 0 1 0 0 0 1\n"
    calibration += "Tr_velo_to_cam: 0 -1 0 0 0 0 -1 0 1 0 0 2\n"
    for seed in range(3):
        xyz, _, boxes, names = yard(seed)
        xyz = np.r_[xyz, yard(9)[0] - [20, 0, 0]]  # unlabelled, behind the camera
        np.c_[xyz, np.ones(len(xyz))].astype("f4").tofile(
            made(root / f"training/velodyne/{seed:06}.bin")
        )
        made(root / f"training/calib/{seed:06}.txt").write_text(calibration)
        png = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", 1224, 370)
        made(root / f"training/image_2/{seed:06}.png").write_bytes(png)
        rows = [
            "DontCare -1 -1 -10 1 1 2 2 -1 -1 -1 -1000 -1000 -1000 -10",
            "Van 0 0 0 1 1 2 2 1 1 1 -3 0.5 5 0",
        ]
        for (x, y, z, length, width, height, yaw), name in zip(boxes, names, strict=True):
            values = (height, width, length, -y, height / 2 - z, x + 2, -yaw - np.pi / 2)
            rows.append(
                " ".join(
                    ["Car" if name == "crate" else "Pedestrian", "0 0 0 1 1 2 2", *map(str, values)]
                )
            )
        made(root / f"training/label_2/{seed:06}.txt").write_text("\n".join(rows))
    made(root / "ImageSets/train.txt").write_text("000000\n000001\n")
    (root / "ImageSets/val.txt").write_text("000002\n")
    return "Car", "Pedestrian"


def write_sequence(root, sequence, seeds):
    frames = []
    for index, seed in enumerate(seeds):
        xyz, _, boxes, names = yard(seed) if seed >= 0 else yard(0, 0)
        rows = np.c_[xyz, np.tile([30, 0.2, -1], (len(xyz), 1))].astype("f4")
        np.save(made(root / "waymo_processed_data_v0_5_0" / sequence / f"{index:04}.npy"), rows)
        names = ["Vehicle" if name == "crate" else "Pedestrian" for name in names]
        names += ["Sign", "Cyclist"] if names else []
        annos = {
            "name": np.array(names, dtype=object if index % 2 else None),
            "gt_boxes_lidar": np.pad(
                boxes, ((0, len(names) - len(boxes)), (0, 2)), constant_values=1
            ),
            "difficulty": np.array([2, 0, 0, 0, 0])[: len(names)],
            "num_points_in_gt": np.array([150, 150, 150, 9, 0])[: len(names)],
        }
        place = {"lidar_sequence": sequence, "sample_idx": index}
        frames.append({"point_cloud": place, "pose": np.eye(4), "annos": annos})
    (root / "waymo_processed_data_v0_5_0" / sequence / f"{sequence}.pkl").write_bytes(
        pickle.dumps(frames)
    )


def waymo(root):
    write_sequence(root, "segment-1_with_camera_labels", [0, 1, -1])
    write_sequence(root, "segment-2", [2])
    for split, number in (("train", 1), ("val", 2)):
        made(root / f"ImageSets/{split}.txt").write_text(
            f"segment-{number}_with_camera_labels.tfrecord\n"
        )
    return "Vehicle", "Pedestrian"


def renamed(detector, folder, names):
    """The detector of yards, with a benchmark's names for crate and post."""
    with safe_open(detector / "model.safetensors", "np") as file:
        metadata = file.metadata()
    for old, new in zip(("crate", "post"), names, strict=True):
        metadata["config"] = metadata["config"].replace(old, new)
    save_file(load_file(detector / "model.safetensors"), folder / "model.safetensors", metadata)
    return folder / "model.safetensors"


@pytest.mark.parametrize(
    "write", [scannet, scannet_export, sunrgbd, sunrgbd_extracted, kitti, waymo]
)
def test_a_benchmarks_boxes_lie_on_its_objects(write, detector, tmp_path):
    data = tmp_path / "download"
    names = write(data)
    result = call("finetune", data, *detect("votenet"), "--steps", 2, "--out", tmp_path / "run")
    assert (result.returncode, learnt(result.stderr)) == (0, dict.fromkeys(names, 3))
    config = (tmp_path / "run/config.yaml").read_text()
    assert ("aligned: true" in config) == (write in (scannet, scannet_export))

    scores = ok("evaluate", renamed(detector, tmp_path, names), data, "--iou", 0.5)
    assert (scores["split"], scores["ap"]) == ("val", pytest.approx(100))
    assert [row["boxes"] for row in scores["per_class"]] == [2, 1]


def test_scannets_boxes_are_written_in_the_meshs_own_coordinates(detector, tmp_path):
    scannet(tmp_path)
    mesh = tmp_path / "scans/scene0000_00/scene0000_00_vh_clean_2.ply"
    ok("predict", detector, mesh, "--out", tmp_path / "a.json")
    truth = yard(0, turn=0)[2]
    truth[:, :2] = (truth[:, :2] - [3, -7]) @ [[np.cos(1), -np.sin(1)], [np.sin(1), np.cos(1)]]
    truth[:, 6] = -1
    assert best_ious(truth, found_in(tmp_path / "a.json")[0]).min() > 0.5


def test_scannets_list_of_boxes_picks_rows_and_spares_missing_scenes(tmp_path):
    scannet(tmp_path / "data")
    torch.save({SCENES[0]: (np.array([0, 2]), np.array([2, 4]))}, tmp_path / "bbox2")
    options = ("--labels", tmp_path / "bbox2", "--steps", 1, "--out", tmp_path / "run")
    note = call("finetune", tmp_path / "data", *detect("votenet"), *options).stderr
    assert learnt(note) == {"table": 3, "cabinet": 2}


def test_kittis_text_has_the_boxes_in_the_cameras_view_and_frame(detector, tmp_path):
    kitti(tmp_path)
    frames = tmp_path / "training/velodyne"
    ok("predict", detector, frames, "--format", "kitti", "--out", tmp_path / "out")
    found = np.loadtxt(tmp_path / "out/000002.txt", usecols=range(8, 15))
    truth = np.loadtxt(tmp_path / "training/label_2/000002.txt", usecols=range(8, 15), skiprows=2)
    assert len(found) == 3
    assert abs(found[:, None, :6] - truth[:, :6]).max(2).min(0).max() < 0.4


def test_a_fifth_of_waymo_is_every_fifth_frame_of_its_list(tmp_path):
    write_sequence(tmp_path, "segment-9", [0, -1, -1])
    write_sequence(tmp_path, "segment-1", [-1, -1, 2, -1, -1, -1, -1, 4])
    made(tmp_path / "ImageSets/train.txt").write_text("segment-9.tfrecord\nsegment-1.tfrecord\n")
    options = ("--labels", "20%", "--steps", 0, "--out", tmp_path / "run")
    note = call("finetune", tmp_path, *CENTERPOINT, *options).stderr
    assert "Learning from 3 scans" in note
    assert learnt(note) == {"Vehicle": 6, "Pedestrian": 3}


@pytest.fixture(scope="module")
def encoders(yards, tmp_path_factory):
    """Of the papers' recipes, with fewer levels or tokens."""
    folder = tmp_path_factory.mktemp("encoders")
    short = ("--steps", 1, "--batch", 1, "--set", "input.points=400")
    levels = (
        "--set",
        "encoder.widths=8,8,8",
        "--set",
        "encoder.query_width=12",
        "--set",
        "encoder.neighbours=4",
    )
    ok("pretrain", yards, "--recipe", "msp", *short, *levels, "--out", folder / "msp")
    tokens = ("--set", "encoder.patches=64,32,16")
    ok("pretrain", yards, "--recipe", "umae-scannet", *short, *tokens, "--out", folder / "umae")
    return folder


@pytest.mark.parametrize(
    "recipe",
    ["votenet-scannet", "groupfree-sunrgbd", "3detr-scannet", "second-waymo", "centerpoint-kitti"],
)
def test_a_papers_recipe_steps_from_every_tensor_of_its_encoder(recipe, encoders, yards, tmp_path):
    source = encoders / ("umae" if "3detr" in recipe else "msp")
    outdoors = recipe.endswith(("waymo", "kitti"))
    less = (
        ("input.range=0,0,-1,6.4,6.4,3", "input.paste=2") if outdoors else ("task.keypoints=256",)
    )
    options = ["--recipe", recipe, "--from", source, "--steps", 1, "--batch", 1]
    for setting in (*less, "train.pretrained_rate=0"):
        options += ["--set", setting]
    data = yards
    if recipe == "second-waymo":
        waymo(data := tmp_path / "data")
    result = ok("finetune", data, "--task", "detect", *options, "--out", tmp_path / "run")
    assert (result["skipped"], result["loss"] > 0) == (0, True)

    before, after = (
        {k: v for k, v in load_file(run / "model.safetensors").items() if k.startswith("encoder.")}
        for run in (source, tmp_path / "run")
    )
    assert before.keys() == after.keys()
    changed = [k for k in before if "running" not in k and not np.array_equal(before[k], after[k])]
    assert changed == ["encoder.levels.0.entry.conv.weight"] * outdoors
