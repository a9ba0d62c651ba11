import json
import signal

import numpy as np
import pytest
from helpers import call, model_bytes, ok, refused, start, wait_until
from scans import MSP, SEGMENT, landscape, write_las
from scipy import stats


def test_both_arms_are_plain_finetunings_and_the_noise_is_students(scene_run, survey, tmp_path):
    tuning = (survey, *SEGMENT, "--steps", 8)
    out = tmp_path / "cmp"
    command = ("compare", *tuning, "--from", scene_run, "--labels", "30/scene,50%", "--out", out)
    process = start(*command)
    wait_until((out / "30-per-scene/scratch-1").exists, process)
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 1
    assert "Repeat the command" in process.stderr.read()
    first = (out / "30-per-scene/scratch-0/model.safetensors").stat().st_mtime_ns
    result = ok(*command)
    assert (out / "30-per-scene/scratch-0/model.safetensors").stat().st_mtime_ns == first
    assert json.loads((out / "comparison.json").read_text())["rows"] == result["rows"]

    assert [row["labels"] for row in result["rows"]] == ["30/scene", "50%"]
    row = result["rows"][0]
    arms = {
        arm: [r["score"] for r in result["runs"] if (r["labels"], r["arm"]) == ("30/scene", arm)]
        for arm in ("pretrained", "scratch")
    }
    low, high = stats.ttest_rel(*arms.values()).confidence_interval()
    assert (row["gain"], row["noise"]) == pytest.approx(((low + high) / 2, (high - low) / 2), 1e-3)
    assert (row["verdict"] == "within the noise") == (low <= 0 <= high)
    assert row["scratch_std"] == pytest.approx(np.std(arms["scratch"], ddof=1))

    for arm, options in (("scratch", ()), ("pretrained", ("--from", scene_run))):
        alone = ("--labels", "30/scene", "--seed", 2, "--out", tmp_path / arm)
        ok("finetune", *tuning, *options, *alone)
        assert ok("evaluate", tmp_path / arm, survey)["miou"] == arms[arm][2]
    assert "train.rate" in refused(2, *command, "--set", "train.rate=0.1")


def test_scratch_may_be_given_the_time_of_pretraining_too(scene_run, survey, tmp_path):
    options = ("--from", scene_run, "--steps", 8, "--seeds", 1, "--longer", "--out", tmp_path)
    result = ok("compare", survey, *SEGMENT, *options)
    _, scratch, longer = result["runs"]
    time = scratch["seconds"] + result["pretraining_seconds"]
    assert longer["steps"] == round(8 * time / scratch["seconds"])
    assert result["rows"][0]["scratch_longer"] == longer["score"]
    assert result["rows"][0]["verdict"] == "one seed cannot tell"


def test_a_folder_that_is_not_a_comparison_is_left_alone(scene_run, survey):
    before = model_bytes(scene_run)
    command = ("compare", survey, *SEGMENT, "--from", scene_run, "--overwrite")
    assert "not a comparison" in refused(2, *command, "--out", scene_run)
    assert model_bytes(scene_run) == before


def test_labels_beyond_the_limit_change_nothing(tmp_path):
    def model(name, relabel):
        xyz, codes = landscape(0)
        write_las(tmp_path / name / "train/a.laz", xyz, codes, classification=relabel(codes))
        limited = ("--labels", "1/scene", "--classes", "2,5,6", "--steps", 3)
        done = call(
            "finetune", tmp_path / name, *SEGMENT, *limited, "--out", tmp_path / f"{name}.run"
        )
        assert "2 ground: 1, 5 high vegetation: 0, 6 building: 0" in done.stderr
        return model_bytes(tmp_path / f"{name}.run")[-2000:]

    assert model("a", lambda codes: codes) == model("b", lambda c: np.where(c > 2, 11 - c, c))


def test_an_untrained_encoder_gains_nothing_and_a_finetuned_one_is_named(
    segmenter, survey, tmp_path
):
    ok("pretrain", survey, *MSP, "--steps", 0, "--out", tmp_path / "pre")
    command = (
        "compare",
        survey,
        "--task",
        "segment",
        "--labels",
        "50/scene",
        "--seeds",
        1,
        "--steps",
        5,
    )
    untrained = ("--from", tmp_path / "pre")
    by_default = ok(*command, *untrained, "--out", tmp_path / "default")
    assert "0.008 from scratch, and with --from 0.004 for the encoder" in by_default["arms"]
    result = ok(*command, *untrained, "--set", "train.pretrained_rate=1", "--out", tmp_path / "a")
    assert result["arms"] == "All arms have the same settings."
    assert (result["rows"][0]["gain"], result["warnings"]) == (0, [])
    assert (
        "knows labels" in ok(*command, "--from", segmenter, "--out", tmp_path / "b")["warnings"][0]
    )
