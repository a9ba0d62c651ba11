"""Validation during training, --split, and what is held out."""

import json
import shutil
import signal

import numpy as np
import pytest
from helpers import CLASSIFY, call, model_bytes, ok, refused, start, wait_until, write_shapes
from safetensors import safe_open
from scans import SEGMENT, landscape, write_las

OFTEN = ("--steps", 25, "--set", "train.validate_every=10")


def validations(run):
    rows = map(json.loads, (run / "metrics.jsonl").read_text().splitlines())
    return {row["step"]: row["validation"] for row in rows if "validation" in row}


def held_out(run):
    with safe_open(run / "model.safetensors", "np") as model:
        text = model.metadata()["held_out"]
    return {text[at : at + 16] for at in range(0, len(text), 16)}


@pytest.fixture(scope="module")
def with_val(survey, tmp_path_factory):
    data = shutil.copytree(survey, tmp_path_factory.mktemp("validation") / "data")
    write_las(data / "val/d.laz", *landscape(7), offset=(7000, 0, 0))
    return data


def test_val_gives_curves_and_a_best_model_and_changes_no_weight(with_val, tmp_path):
    run, plain = tmp_path / "run", tmp_path / "plain"
    summary = ok("finetune", with_val, *SEGMENT, *OFTEN, "--out", run)
    scores = {step: score["miou"] for step, score in validations(run).items()}
    assert list(scores) == [10, 20, 25]
    assert summary["best_validation"] == max(scores.values()) == scores[summary["best_step"]]
    assert "validation: miou" in (run / "report.html").read_text()

    last = ok("evaluate", run, with_val, "--split", "val")
    assert (last["split"], last["miou"]) == ("val", pytest.approx(scores[25]))
    best = ok("evaluate", summary["best_model"], with_val, "--split", "val")
    assert best["miou"] == pytest.approx(summary["best_validation"])
    assert any("optimistic" in warning for warning in best["warnings"])
    on_test = ok("evaluate", run / "best.safetensors", with_val)
    assert on_test["split"] == "test"
    assert not any("optimistic" in text or "unfinished" in text for text in on_test["warnings"])

    ok("finetune", with_val, *SEGMENT, "--steps", 25, "--out", plain)
    weights = [safe_open(folder / "model.safetensors", "np") for folder in (run, plain)]
    for name in weights[0].keys():  # noqa: SIM118, as it is not a dictionary
        assert np.array_equal(weights[0].get_tensor(name), weights[1].get_tensor(name))


def test_a_resumed_run_has_the_same_curve_and_best_model(with_val, tmp_path):
    command = ("finetune", with_val, *SEGMENT, "--steps", 80, "--set", "train.validate_every=10")
    command += ("--set", "train.optimiser=muon")
    whole, parts = tmp_path / "whole", tmp_path / "parts"
    ok(*command, "--out", whole)
    process = start(*command, "--out", parts)
    wait_until((parts / "best.safetensors").exists, process)
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 1
    ok("resume", parts)
    assert model_bytes(parts) == model_bytes(whole)
    assert validations(parts) == validations(whole)
    assert (parts / "best.safetensors").read_bytes() == (whole / "best.safetensors").read_bytes()


def test_the_test_split_is_never_validated_on(survey, tmp_path):
    data = shutil.copytree(survey, tmp_path / "data")
    (data / "test/c.laz").write_bytes(b"not a scan")
    assert "best_step" not in ok("finetune", data, *SEGMENT, *OFTEN, "--out", tmp_path / "a")
    assert "been validated" in refused(2, "evaluate", tmp_path / "a/best.safetensors", data)

    ok("finetune", data, *SEGMENT, *OFTEN, "--validate", "--out", tmp_path / "b")
    scored = ok("evaluate", tmp_path / "b", data, "--split", "train")
    assert (scored["split"], scored["scored_on_trained_data"]) == ("held-out blocks", False)
    assert scored["miou"] == pytest.approx(validations(tmp_path / "b")[25]["miou"])
    assert ok("evaluate", tmp_path / "a", data, "--split", "train")["scored_on_trained_data"]
    assert "train, test" in refused(2, "evaluate", tmp_path / "a", data, "--split", "val")


def test_a_damaged_val_split_does_not_cost_the_training(with_val, tmp_path):
    data = shutil.copytree(with_val, tmp_path / "data")
    (data / "val/d.laz").write_bytes(b"not a scan")
    result = call("finetune", data, *SEGMENT, *OFTEN, "--out", tmp_path / "run")
    assert result.returncode == 0
    assert result.stderr.count("without validation") == 1


def test_held_out_blocks_stay_across_seeds_and_when_labels_are_added(tmp_path):
    xyz, codes = landscape(3, side=80)
    write_las(tmp_path / "half/a.laz", xyz, codes, classification=codes * (xyz[:, 0] < 48))
    write_las(tmp_path / "all/a.laz", xyz, codes)
    blocks = {}
    for data, seed in (("half", 0), ("all", 1), ("all", 2)):
        run = tmp_path / f"run-{seed}"
        ok("finetune", tmp_path / data, *SEGMENT, "--steps", 0, "--seed", seed, "--out", run)
        blocks[seed] = held_out(run)
    assert set() < blocks[0] < blocks[1] == blocks[2]


def test_held_out_shapes_stay_across_seeds_and_when_shapes_are_added(tmp_path):
    points = np.random.default_rng(0).normal(size=(300, 64, 3)).astype(np.float32)
    shapes = {}
    for count, seed in ((200, 0), (300, 1)):
        data = tmp_path / str(count)
        data.mkdir()
        np.save(data / "points.npy", points[:count])
        np.save(data / "labels.npy", np.arange(count) % 2)
        run = tmp_path / f"run-{count}"
        ok("finetune", data, *CLASSIFY, "--steps", 0, "--seed", seed, "--out", run)
        shapes[count] = held_out(run)
    with safe_open(tmp_path / "run-200/model.safetensors", "np") as model:
        trained_on = model.metadata()["trained_on"]
    assert set() < shapes[200] < shapes[300]
    assert not any(shape in trained_on for shape in shapes[300])


def test_shapes_validate_and_probe_on_a_part_of_train(run, tmp_path):
    data = write_shapes(tmp_path / "data")
    ok("finetune", data, *CLASSIFY, *OFTEN, "--validate", "--out", tmp_path / "run")
    assert list(validations(tmp_path / "run")[25]) == ["accuracy"]
    assert ok("probe", run, data, "--split", "train")["split"] == "held-out 20%"
    assert "--split val" in refused(2, "probe", run, data, "--split", "val")
