"""Several processes, started by mpirun."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from boxes import detect, write_yard
from helpers import BUILD, CACHE, TINY, call, gradient_of, ok, relative_error, start, wait_until
from scans import MSP, landscape, write_las

UNDROPPED = ("--set", "encoder.drop_path=0", "--set", "task.drop_path=0")


def ranks_of(launcher):
    return [
        int(pid)
        for pid in Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children").read_text().split()
    ]


def steps_logged(run):
    log = run / "metrics.jsonl"
    return (
        [json.loads(row)["step"] for row in log.read_text().split("\n")[:-1]]
        if log.exists()
        else []
    )


def seeds_clear_of_ties(run, count):
    """With these, rounding cannot turn a ReLU or a maximum in the first step: (seed, loss)."""
    env = {"POINTVEIL_CACHE": CACHE.name, "OMP_NUM_THREADS": "1"}
    found = subprocess.check_output([BUILD / "pointveil_dump_step", run, str(count)], env=env)
    assert len(json.loads(found)) == count
    return [(row["seed"], row["loss"]) for row in json.loads(found)]


@pytest.mark.parametrize("method", ["umae", "msp", "votenet", "centerpoint"])
def test_two_ranks_give_the_gradient_of_one(method, shapes, survey, tmp_path):
    for seed, boxes in enumerate((3, 0)):  # so that one rank has no box
        write_yard(tmp_path / "yards/train" / f"{seed}.ply", seed, boxes)
    if method == "umae":
        command = ("pretrain", shapes, *TINY, *UNDROPPED)
    elif method == "msp":
        command = ("pretrain", survey, *MSP, "--set", "task.dropout=0", "--set", "input.points=300")
    else:
        command = ("finetune", tmp_path / "yards", *detect(method), "--set", "input.paste=0")

    step = (*command, "--steps", 1, "--precision", "fp32", "--device", "cpu", "--overwrite")
    ok(*step, "--out", tmp_path / "one")
    for seed, loss in seeds_clear_of_ties(tmp_path / "one", count=2):
        one = ok(*step, "--seed", seed, "--out", tmp_path / "one")
        two = ok(*step, "--seed", seed, "--out", tmp_path / "two", ranks=2)
        assert one["loss"] == pytest.approx(loss, rel=1e-5)  # it is the batch that was checked
        assert two["loss"] == pytest.approx(one["loss"], rel=1e-5)
        assert "ranks: 2" in (tmp_path / "two/config.yaml").read_text()
        assert relative_error(gradient_of(tmp_path / "two"), gradient_of(tmp_path / "one")) < 1e-4


@pytest.mark.parametrize("victim", [0, 1])
def test_a_killed_rank_ends_the_job_and_other_ranks_resume_it(victim, shapes, tmp_path):
    run = tmp_path / "run"
    often = ("--set", "train.checkpoint_seconds=0.1")
    job = start("pretrain", shapes, *TINY, *often, "--steps", 300, "--out", run, ranks=2)
    wait_until((run / "model.safetensors").exists, job)
    ranks = ranks_of(job)
    os.kill(ranks[victim], signal.SIGKILL)
    job.communicate(timeout=60)
    assert job.returncode != 0
    assert 0 < ok("info", run)["steps"] < 300

    resumed = call("resume", run, ranks=1)
    assert resumed.returncode == 0 and "began on 2 processes" in resumed.stderr
    assert steps_logged(run) == list(range(1, 301))


def test_one_rank_that_is_asked_to_stop_saves_for_all_and_more_ranks_go_on(shapes, tmp_path):
    run = tmp_path / "run"
    job = start("pretrain", shapes, *TINY, "--steps", 150, "--out", run, ranks=2)
    wait_until(lambda: steps_logged(run), job)
    os.kill(ranks_of(job)[1], signal.SIGTERM)
    assert job.communicate(timeout=60)[1].count("stopped, with step") == 1
    saved = ok("info", run)["steps"]
    assert 0 < saved == steps_logged(run)[-1] < 150
    assert "3 processes" in call("resume", run, ranks=3).stderr  # which do not divide the batch


def test_predict_shares_the_files_and_gives_the_same_labels(segmenter, tmp_path):
    for i in range(3):  # side by side, so that each needs another's margin
        write_las(tmp_path / f"in/{i}.laz", *landscape(i, side=20), offset=(20 * i, 0, 0))
    one = ok("predict", segmenter, tmp_path / "in", "--out", tmp_path / "one")
    two = ok("predict", segmenter, tmp_path / "in", "--out", tmp_path / "two", ranks=2)
    assert (two["files"], two["points"]) == (3, one["points"])
    assert [Path(row["output"]).stem for row in two["per_file"]] == ["0", "2", "1"]
    for i in range(3):
        assert (tmp_path / f"two/{i}.laz").read_bytes() == (tmp_path / f"one/{i}.laz").read_bytes()


def test_a_failure_and_a_result_are_told_once(classifier, shapes, tmp_path):
    assert ok("evaluate", classifier, shapes, ranks=2) == ok("evaluate", classifier, shapes)
    failed = call("pretrain", tmp_path / "nothing", "--out", tmp_path / "run", ranks=2)
    assert failed.returncode != 0 and failed.stderr.count(str(tmp_path / "nothing")) == 1
