import json
import shutil

import numpy as np
import pytest
from boxes import best_ious, detect, found_in, learnt, write_boxes, write_yard, yard
from helpers import call, model_bytes, ok, refused, start, wait_until, write_ply
from scans import MSP

CENTERPOINT = detect("centerpoint")


@pytest.mark.parametrize("head", ["votenet", "groupfree", "3detr", "second"])
def test_a_head_finds_held_out_boxes_that_it_did_not_before_training(head, yards, tmp_path):
    metric = "ap_bev" if head == "second" else "ap25"
    scores = []
    for name, steps in (("before", ("--steps", 0)), ("after", ())):
        ok("finetune", yards, *detect(head), *steps, "--out", tmp_path / name)
        scores.append(ok("evaluate", tmp_path / name, yards))
    assert scores[0][metric] < 20
    assert scores[1][metric] > 60
    assert (scores[1]["split"], scores[1]["scored_on_trained_data"]) == ("test", False)
    rows = [(row["class"], row["boxes"]) for row in scores[1]["per_class"]]
    assert rows == [("crate", 11), ("post", 10)]


def test_scores_have_both_levels_and_say_what_was_trained_on(detector, yards):
    scores = ok("evaluate", detector, yards)
    assert scores["ap_bev"] == scores["ap_bev_l1"] > 70
    assert scores["aph"] < scores["ap"] <= scores["ap_bev"]
    assert ok("evaluate", detector, yards, "--iou", 0.95)["ap_bev"] < 10
    assert len(ok("evaluate", detector, yards, "--classes", "post")["per_class"]) == 1
    assert ok("evaluate", detector, yards / "train/3.ply")["scored_on_trained_data"]


def test_boxes_in_a_scene_that_is_said_to_have_none_are_wrong(detector, yards, tmp_path):
    data = shutil.copytree(yards / "test", tmp_path / "data")
    before = ok("evaluate", detector, data)["ap_bev"]
    assert before > 70
    copies = [shutil.copy(path, data / f"copy-{path.name}") for path in sorted(data.glob("*.ply"))]
    assert ok("evaluate", detector, data)["ap_bev"] == before  # without box files they do not count
    for path in copies:
        path.with_suffix(".txt").write_text("")
    # Each box is now found twice with one score, and once wrongly: every precision is halved.
    assert ok("evaluate", detector, data)["ap_bev"] == pytest.approx(before / 2, abs=0.01)


def test_predictions_are_in_the_files_coordinates_and_unit(detector, tmp_path):
    xyz, _, truth, names = yard(200)
    shift = np.array([500_000, 5_000_000, 100])
    write_ply(tmp_path / "a.ply", xyz)
    write_ply(tmp_path / "map.ply", (xyz + shift) / 0.3048)
    ok("predict", detector, tmp_path / "a.ply", "--out", tmp_path / "a.json")
    ok("predict", detector, tmp_path / "map.ply", "--unit", "ft", "--out", tmp_path / "map.json")
    boxes, classes = found_in(tmp_path / "a.json")
    assert sorted(classes) == sorted(names)
    assert best_ious(truth, boxes).min() > 0.5
    on_map = found_in(tmp_path / "map.json")[0]
    np.testing.assert_allclose(
        on_map[:, :6] * 0.3048 - np.r_[shift, 0, 0, 0], boxes[:, :6], atol=0.01
    )

    ok("predict", detector, tmp_path / "a.ply", "--min-score", 1, "--out", tmp_path / "none.json")
    assert json.loads((tmp_path / "none.json").read_text()) == {"file": "a.ply", "boxes": []}


def wide_yard(path):
    """25 yards side by side on a map, and one stray point far away."""
    parts = [yard(300 + i) for i in range(25)]
    shifts = [np.array([6 * (i // 5) + 4e5, 6 * (i % 5) + 5e6, 50]) for i in range(25)]
    xyz = np.concatenate([part[0] + shift for part, shift in zip(parts, shifts, strict=True)])
    truth = np.concatenate(
        [p[2] + np.r_[s, 0, 0, 0, 0] for p, s in zip(parts, shifts, strict=True)]
    )
    write_ply(path, np.r_[xyz, [[4.1e5, 5.02e6, 50]]])
    write_boxes(path.with_suffix(".txt"), truth, [name for part in parts for name in part[3]])
    return truth


def test_a_large_scan_is_cut_into_windows_without_losses_or_repeats(detector, tmp_path):
    truth = wide_yard(tmp_path / "wide.ply")
    ok("predict", detector, tmp_path / "wide.ply", "--out", tmp_path / "wide.json")
    boxes = found_in(tmp_path / "wide.json")[0]
    assert (best_ious(truth, boxes) > 0.4).mean() > 0.9
    assert (best_ious(boxes, truth) > 0.1).sum() <= len(truth)
    assert ok("evaluate", detector, tmp_path / "wide.ply")["ap_bev"] > 70


def test_data_without_splits_has_scans_or_a_strip_held_out(yards, tmp_path):
    wide_yard(tmp_path / "wide/a.ply")
    for data, scans, boxes in ((yards / "train", 4, range(9, 13)), (tmp_path / "wide", 1, [15])):
        run = tmp_path / f"run-{scans}"
        note = call("finetune", data, *CENTERPOINT, "--steps", 2, "--out", run).stderr
        scores = ok("evaluate", run, data)
        assert (scores["split"], scores["scans"]) == ("held out", scans)
        assert not scores["scored_on_trained_data"]
        assert sum(row["boxes"] for row in scores["per_class"]) in boxes
    assert sum(learnt(note).values()) == 75 - 15


def test_the_held_out_scans_have_boxes_and_are_the_same_for_any_labels(tmp_path):
    for seed in range(6):
        write_yard(tmp_path / f"data/{seed}.ply", seed, count=3 if seed < 2 else 0)
    for seed, labels in enumerate(("all", "1/class", "80%")):
        options = ("--labels", labels, "--seed", seed, "--steps", 0, "--out", tmp_path / str(seed))
        ok("finetune", tmp_path / "data", *CENTERPOINT, *options)
        assert ok("evaluate", tmp_path / str(seed), tmp_path / "data")["scans"] == 1


def test_a_recipes_lists_go_to_the_classes_of_their_names(yards, tmp_path):
    lists = ("task.named=post,bus,crate", "input.paste=1,2,3", "task.bottoms=0.5,0.6,0.7")
    command = ("finetune", yards, *detect("second"), "--steps", 0, "--out", tmp_path)
    ok(*command, *(word for setting in lists for word in ("--set", setting)))
    settings = ok("recipes", tmp_path / "config.yaml")
    assert (settings["input"]["paste"], settings["task"]["bottoms"]) == ([3, 1], [0.7, 0.5])
    assert "the data has crate" in refused(2, *command, "--set", "task.named=post")
    assert "within input.range" in refused(2, *command, "--set", "input.range=50,50,0,60,60,3")


def test_labels_limit_scenes_or_boxes(yards, tmp_path):
    def note(*options):
        out = ("--steps", 0, "--out", tmp_path / "run", "--overwrite")
        return call("finetune", yards, *CENTERPOINT, *options, *out).stderr

    assert sum(learnt(note()).values()) == 63
    assert "Learning from 6 scans" in note("--labels", "25%")
    assert sum(learnt(note("--labels", "1/scene")).values()) == 21
    assert learnt(note("--labels", "4/class")) == {"crate": 4, "post": 4}
    assert learnt(note("--classes", "Post")) == {"post": 30}
    (tmp_path / "list.txt").write_text("0\n2.ply\n")
    assert learnt(note("--labels", tmp_path / "list.txt")) == {"crate": 4, "post": 2}


def test_box_files_are_found_where_people_put_them(tmp_path):
    xyz, _, boxes, _ = yard(0)
    for cloud, labels in (
        ("a.5.xyz", "A.5.TXT"),
        ("b.txt", "b_boxes.csv"),
        ("points/c.xyz", "labels/c.txt"),
    ):
        write_boxes(tmp_path / labels, boxes, ["4", "Crate", "crate"])
        (tmp_path / cloud).parent.mkdir(exist_ok=True)
        np.savetxt(tmp_path / cloud, xyz)
    (tmp_path / "classes.txt").write_text("4 post\n")
    facts = ok("info", tmp_path)
    assert facts["splits"] == {"all": 3}
    assert facts["boxes"] == [{"boxes": "crate", "all": 6}, {"boxes": "post", "all": 3}]
    (tmp_path / "ImageSets").mkdir()
    (tmp_path / "ImageSets/train.txt").write_text("a.5\nb\n")
    (tmp_path / "ImageSets/val.txt").write_text("c\n")
    note = call("finetune", tmp_path, *CENTERPOINT, "--steps", 0, "--out", tmp_path / ".run").stderr
    assert learnt(note) == {"post": 2, "Crate": 4}


def test_a_damaged_file_of_boxes_is_named_and_not_taken_for_a_cloud(tmp_path):
    boxes = write_yard(tmp_path / "a.ply", 0).with_suffix(".txt")
    boxes.write_text("x,y,z,dx,dy,dz,yaw,class\nnan,1,1,1,1,1,0,post\n1,1,1,1,1,1,0,post\n")
    assert "a.txt: line 2" in ok("info", tmp_path)["warnings"][0]


def test_mistakes_are_named(detector, yards, segmenter, survey, run, tmp_path):
    out = ("--out", tmp_path / "run")
    assert "x y z dx dy dz yaw class" in refused(2, "finetune", survey, *CENTERPOINT, *out)
    assert "'votenet'" in refused(
        2, "finetune", yards, "--task", "detect", "--head", "votnet", *out
    )
    assert "not for the head" in refused(
        2, "finetune", yards, *CENTERPOINT, "--head", "second", *out
    )
    assert "one of scenes" in refused(2, "finetune", yards, "--task", "detect", "--from", run, *out)
    assert "task detect" in refused(2, "predict", segmenter, survey, "--min-score", 0.5, *out)
    assert "its cameras" in refused(2, "predict", detector, yards, "--format", "kitti", *out)

    cloud = write_yard(tmp_path / "data/train/a.ply", 0)
    cloud.with_suffix(".txt").write_text("1000 1000 0 1 1 1 0 crate\n")
    assert "coordinates and the unit" in refused(
        2, "finetune", tmp_path / "data", *CENTERPOINT, *out
    )
    cloud.with_suffix(".txt").write_text("1 1 0 1 1 1 0 crate\n1 1 0 1 1 1\n")
    assert "a.txt: line 2" in refused(1, "finetune", tmp_path / "data", *CENTERPOINT, *out)
    assert not (tmp_path / "run").exists()


def test_predict_overwrites_nothing_and_goes_on_past_a_bad_file(detector, yards, tmp_path):
    data = shutil.copytree(yards / "test", tmp_path / "data")
    (data / "100.ply").write_text("ply\n")
    command = ("predict", detector, data, "--out", tmp_path / "out")
    result = call(*command, "--json")
    assert (result.returncode, json.loads(result.stdout)["files"]) == (1, 7)
    (tmp_path / "out/101.json").write_text("corrected")
    (tmp_path / "out/102.json").unlink()
    result = call(*command, "--json")
    assert (result.returncode, json.loads(result.stdout)["files"]) == (1, 1)
    assert "101.json exists" in result.stderr
    assert "--overwrite" in result.stderr
    assert (tmp_path / "out/101.json").read_text() == "corrected"
    assert ok(*command, "--skip-bad", "--overwrite")["files"] == 7


def test_a_stopped_run_goes_on_to_the_same_weights(yards, tmp_path):
    command = ("finetune", yards, *CENTERPOINT, "--steps", 60, "--out")
    ok(*command, tmp_path / "whole")
    process = start(*command, tmp_path / "cut")
    log = tmp_path / "cut/metrics.jsonl"
    wait_until(lambda: log.exists() and log.stat().st_size > 0, process)
    process.terminate()
    assert process.wait() == 1
    ok("resume", tmp_path / "cut")
    assert model_bytes(tmp_path / "cut") == model_bytes(tmp_path / "whole")


def test_compare_runs_both_arms_from_an_encoder_of_scenes(yards, tmp_path):
    assert ok("pretrain", yards, *MSP, "--steps", 2, "--out", tmp_path / "pre")["samples"] == 24
    options = ("--from", tmp_path / "pre", "--steps", 2, "--seeds", 1, "--labels", "50%")
    result = ok("compare", yards, *detect("votenet"), *options, "--out", tmp_path / "cmp")
    assert (result["metric"], result["rows"][0]["labels"]) == ("ap25", "50%")
    assert [run["arm"] for run in result["runs"]] == ["pretrained", "scratch"]
