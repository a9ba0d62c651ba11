"""What --from takes over: a fine-tuned head with its classes, or a whole pre-training."""

import laspy
import numpy as np
import pytest
from helpers import CLASSIFY, call, model_bytes, ok, refused, write_shapes
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from scans import MSP, SEGMENT, landscape, write_las

import pointveil

STRUCTURE = ("--set", "input.points=1500", "--set", "encoder.widths=8,16,16")
STRUCTURE += ("--set", "encoder.depths=1,1,1", "--set", "task.keypoints=200", "--batch", 2)


def weights(run):
    return load_file(run / "model.safetensors")


@pytest.fixture(scope="module")
def segmenter(survey, tmp_path_factory):
    run = tmp_path_factory.mktemp("from") / "segmenter"
    ok("finetune", survey, *SEGMENT, "--steps", 150, "--out", run)
    return run


def test_a_finished_run_goes_on_from_all_its_weights(segmenter, scene_run, survey, tmp_path):
    for source, command in (
        (segmenter, ("finetune", "--task=segment")),
        (scene_run, ("pretrain",)),
    ):
        out = tmp_path / command[0]
        ok(*command, survey, "--from", source, "--steps", 0, "--out", out)
        old, new = weights(source), weights(out)
        assert old.keys() == new.keys()
        assert all(np.array_equal(old[name], new[name]) for name in old)
    assert "--from" in refused(2, "pretrain", survey, "--from", scene_run, "--out", scene_run)


def test_shared_classes_keep_their_weights_and_new_ones_are_added(segmenter, tmp_path):
    xyz, codes = landscape(4)
    relabelled = np.select([codes == 6, xyz[:, 0] < 10], [7, 3], codes)
    scan = write_las(tmp_path / "a.laz", xyz, codes, classification=relabelled)
    tune = ("finetune", scan, "--task", "segment", "--from", segmenter, "--steps", 0)
    said = call(*tune, "--out", tmp_path / "run").stderr
    assert "which have no labels here: building" in said
    assert list(ok("recipes", tmp_path / "run/config.yaml")["task"]["classes"]) == [2, 3, 5, 6]
    old, new = (weights(run)["classify.weight"] for run in (segmenter, tmp_path / "run"))
    assert np.array_equal(new[[0, 2, 3]], old)
    assert "already finished" in call(*tune, "--out", tmp_path / "run").stderr

    assert "Dropping" in call(*tune, "--classes", "2,5", "--out", tmp_path / "fewer").stderr
    assert np.array_equal(weights(tmp_path / "fewer")["classify.weight"], old[:2])


def test_a_class_that_the_new_labels_lack_is_not_forgotten(segmenter, survey, tmp_path):
    xyz, codes = landscape(4)
    scan = write_las(tmp_path / "a.laz", xyz, codes, classification=np.where(codes == 5, 1, codes))
    run = tmp_path / "run"
    small = ("--set", "input.points=1500", "--batch", 2, "--steps", 150)
    ok(
        "finetune",
        scan,
        "--task",
        "segment",
        "--from",
        segmenter,
        *small,
        "--classes",
        "2,5,6",
        "--out",
        run,
    )
    assert list(pointveil.load(run).classes) == [2, 5, 6]
    before, after = (
        next(row["iou"] for row in ok("evaluate", one, survey)["per_class"] if row["code"] == 5)
        for one in (segmenter, run)
    )
    assert after > before - 10 > 60
    ok("predict", run, survey / "test/c.laz", "--out", tmp_path / "c.laz")
    assert set(laspy.read(tmp_path / "c.laz").classification) == {2, 5, 6}

    (run / "model.safetensors").rename(tmp_path / "finished")
    ok("resume", run)
    assert model_bytes(run) == (tmp_path / "finished").read_bytes()


def test_classes_of_shapes_match_by_name(tmp_path):
    first, second = write_shapes(tmp_path / "first"), write_shapes(tmp_path / "second", seed=1)
    (second / "classes.txt").write_text("Rod\ncube\nball\n")
    ok("finetune", first, *CLASSIFY, "--steps", 3, "--out", tmp_path / "a")
    ok(
        "finetune",
        second,
        *CLASSIFY,
        "--from",
        tmp_path / "a",
        "--steps",
        0,
        "--out",
        tmp_path / "b",
    )
    assert list(pointveil.load(tmp_path / "b").classes.values()) == ["Rod", "cube", "ball", "disc"]
    old, new = (weights(tmp_path / run)["head.out.weight"] for run in "ab")
    assert np.array_equal(new[[2, 3, 0]], old)


def test_a_head_is_kept_when_the_loss_of_heights_is_added_or_dropped(segmenter, survey, tmp_path):
    tune = ("finetune", survey, "--task", "segment", "--steps", 0)
    in_full = ("--set", "train.adaptation_steps=0")
    few, full = tmp_path / "few", tmp_path / "full"
    ok(*tune, "--from", segmenter, "--labels", "20/class", *in_full, "--out", few)
    ok(*tune, "--from", few, "--out", full)
    assert ["heights.weight" in weights(run) for run in (few, full)] == [True, False]
    for run in (few, full):
        assert np.array_equal(
            weights(run)["classify.weight"], weights(segmenter)["classify.weight"]
        )


def test_a_head_is_kept_when_deep_supervision_is_added_or_dropped(survey, tmp_path):
    tune = ("finetune", survey, "--task", "segment", "--set", "task.heights=0")
    first, without, again = (tmp_path / name for name in ("first", "without", "again"))
    ok(*tune, "--recipe", "segment-small-eq", "--steps", 2, "--batch", 1, "--out", first)
    ok(*tune, "--from", first, "--set", "task.auxiliary=0", "--steps", 0, "--out", without)
    ok(*tune, "--from", without, "--set", "task.auxiliary=0.3", "--steps", 0, "--out", again)
    assert ["taps.classify.weight" in weights(run) for run in (without, again)] == [False, True]
    for run in (without, again):
        assert np.array_equal(weights(run)["classify.weight"], weights(first)["classify.weight"])


def test_known_classes_are_adapted_gently_for_one_step_a_labelled_place(segmenter, tmp_path):
    xyz, codes = landscape(4)
    known = write_las(tmp_path / "known.laz", xyz, codes)
    new = write_las(tmp_path / "new.laz", xyz, np.where(xyz[:, 0] < 5, 11, codes))
    # A place is under 3 m wide, so labels on a grid of 8 by 8 nodes 5 m apart are 64 places.
    nodes = 2.5 + 5 * np.indices((8, 8)).reshape(2, -1).T
    rows = np.abs(xyz[:, :2] - nodes[:, None]).max(2).argmin(1)
    sparse = np.zeros_like(codes)
    sparse[rows] = codes[rows]
    on_grid = write_las(tmp_path / "grid.laz", xyz, sparse)

    def tune(scan, name, *flags):
        options = ("--task", "segment", "--from", segmenter, "--set", "input.points=1500")
        steps = ok("finetune", scan, *options, *flags, "--out", tmp_path / name)["steps"]
        before, after = weights(segmenter), weights(tmp_path / name)
        norms = [key for key in before if key.endswith("running_mean")]
        return steps, all(np.array_equal(before[key], after[key]) for key in norms)

    assert tune(known, "few", "--labels", "5/class") == (40, True)
    assert tune(on_grid, "more", "--no-hold-out") == (64, True)
    assert tune(new, "new", "--steps", 2) == (2, False)
    before, after = (ok("evaluate", run, known)["miou"] for run in (segmenter, tmp_path / "few"))
    assert after > before - 2


def test_a_head_of_another_size_starts_anew(segmenter, survey, tmp_path):
    wider = ("--set", "task.merge=24", "--steps", 0)
    ok("finetune", survey, *SEGMENT, "--from", segmenter, *wider, "--out", tmp_path)
    assert weights(tmp_path)["classify.weight"].shape == (3, 24)


def test_the_default_objective_learns_and_its_encoder_serves_other_commands(survey, tmp_path):
    pre = tmp_path / "pre"
    first = ok("pretrain", survey, *STRUCTURE, "--steps", 1, "--out", tmp_path / "start")
    assert (
        ok("pretrain", survey, *STRUCTURE, "--steps", 100, "--out", pre)["loss"] < first["loss"] / 2
    )
    scan = survey / "test/c.laz"
    ok("embed", pre, scan, "--per-point", "--out", tmp_path / "features.npy")
    assert np.load(tmp_path / "features.npy").shape == (6400, 8 + 16 + 16)
    ok("reconstruct", pre, scan, "--out", tmp_path / "page.html")
    assert "predicted height" in (tmp_path / "page.html").read_text()
    detect = ("--task", "detect", "--head", "votenet", "--steps", 1, "--batch", 1)
    assert ok("finetune", "demo:rooms", *detect, "--from", pre, "--out", tmp_path / "d")["loss"] > 0


def test_probe_warns_of_an_encoder_that_is_worse_than_its_control(survey, tmp_path):
    ok("pretrain", survey, *MSP, "--steps", 1, "--out", tmp_path)
    with safe_open(tmp_path / "model.safetensors", "np") as model:
        metadata = {key: text for key, text in model.metadata().items() if key != "checksums"}
    blind = weights(tmp_path)
    blind["encoder.norm.bias"] = np.full_like(blind["encoder.norm.bias"], -1e4)
    save_file(blind, tmp_path / "model.safetensors", metadata)
    assert any("below the untrained" in text for text in ok("probe", tmp_path, survey)["warnings"])
