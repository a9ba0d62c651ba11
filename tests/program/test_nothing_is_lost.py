import json
import os
import random
import resource
import shutil
import signal
import time

import numpy as np
import pytest
from helpers import TINY, call, model_bytes, ok, refused, start, wait_until, write_shapes
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

STEPS = 120


def command(shapes, folder, *more):
    return ("pretrain", shapes, *TINY, "--steps", STEPS, "--threads", 2, "--out", folder, *more)


def logged(folder):
    log = folder / "metrics.jsonl"
    return log.read_text().count("\n") if log.exists() else 0


def losses(folder):
    rows = map(json.loads, (folder / "metrics.jsonl").read_text().splitlines())
    return [(row["step"], row["loss"]) for row in rows]


def interrupted(shapes, folder, how=signal.SIGTERM):
    process = start(*command(shapes, folder))
    wait_until(lambda: logged(folder) >= 5, process)
    process.send_signal(how)
    stderr = process.communicate()[1]
    assert process.returncode == 1
    return stderr


@pytest.fixture(scope="module")
def unbroken(shapes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    ok(*command(shapes, folder))
    return folder


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_run_and_resuming_is_exact(how, shapes, unbroken, tmp_path):
    assert "To go on: pointveil resume" in interrupted(shapes, tmp_path, how)
    assert ok("info", tmp_path)["steps"] == logged(tmp_path) < STEPS
    assert ok("resume", tmp_path)["steps"] == STEPS
    assert model_bytes(tmp_path) == model_bytes(unbroken)


def test_killing_at_any_moment_changes_nothing(shapes, unbroken, tmp_path):
    # With a checkpoint after each step, most kills land in the middle of one.
    rng = random.Random(0)
    again = command(shapes, tmp_path, "--set", "train.checkpoint_seconds=0")
    for kill in range(8):
        process = start(*(("resume", tmp_path) if kill % 2 else again))
        wait_until(lambda kill=kill: logged(tmp_path) > 6 * kill, process)
        time.sleep(rng.uniform(0, 0.05))
        process.kill()
        process.communicate()
    assert logged(tmp_path) < STEPS
    ok(*command(shapes, tmp_path))
    assert model_bytes(tmp_path) == model_bytes(unbroken)
    assert losses(tmp_path) == losses(unbroken)
    assert {p.name for p in tmp_path.iterdir()} == {p.name for p in unbroken.iterdir()}


def test_a_full_disk_leaves_the_last_checkpoint_whole(shapes, unbroken, tmp_path):
    interrupted(shapes, tmp_path)
    state = (tmp_path / "state.safetensors").read_bytes()

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(state) // 2,) * 2)

    assert "cannot write" in refused(1, "resume", tmp_path, preexec_fn=fill_disk)
    assert (tmp_path / "state.safetensors").read_bytes() == state
    ok("resume", tmp_path)
    assert model_bytes(tmp_path) == model_bytes(unbroken)


def test_a_second_process_is_refused(shapes, tmp_path):
    endless = ("pretrain", shapes, *TINY, "--steps", 10**6, "--out", tmp_path)
    first = start(*endless)
    try:
        wait_until(lambda: logged(tmp_path) > 0, first)
        for second in (endless, (*endless, "--overwrite"), ("resume", tmp_path)):
            assert "another process" in refused(1, *second)
    finally:
        first.kill()
        first.communicate()


def test_other_settings_or_data_are_refused_with_the_difference(run, shapes, tmp_path):
    folder = shutil.copytree(run, tmp_path / "run")
    same = ("pretrain", shapes, *TINY, "--out", folder)
    assert ok(*same, "--steps", 20)["steps"] == 20
    assert "train.length: 20, not 21" in refused(2, *same, "--steps", 21)
    other = write_shapes(tmp_path / "other", seed=1)
    assert "data.hash" in refused(2, "pretrain", other, *same[2:], "--steps", 20)
    assert model_bytes(folder) == model_bytes(run)

    assert ok(*same, "--steps", 0, "--overwrite")["steps"] == 0
    assert model_bytes(tmp_path / "run.old-1") == model_bytes(run) != model_bytes(folder)


def test_a_folder_that_is_not_a_run_is_left_alone(shapes, tmp_path):
    (tmp_path / "config.yaml").write_text("of: another program\n")
    assert "is not a run" in refused(2, *command(shapes, tmp_path, "--overwrite"))
    assert [p.name for p in tmp_path.iterdir()] == ["config.yaml"]


def test_data_may_move_and_a_finished_run_needs_none(unbroken, tmp_path):
    data, folder = write_shapes(tmp_path / "data"), tmp_path / "run"
    interrupted(data, folder)
    moved = data.rename(tmp_path / "moved")
    assert "--data" in refused(1, "resume", folder)
    ok("resume", folder, "--data", moved)
    shutil.rmtree(moved)
    assert ok("resume", folder)["steps"] == STEPS
    assert model_bytes(folder) == model_bytes(unbroken)


@pytest.mark.parametrize(
    ("seconds", "cause"), [(0, "diverged by step 1"), (120, "10 steps in a row")]
)
def test_a_diverging_run_stops_and_saves_no_ruined_model(seconds, cause, shapes, tmp_path):
    wild = ("--set", "train.rate=1e12", "--set", f"train.checkpoint_seconds={seconds}")
    assert cause in refused(1, *command(shapes, tmp_path, *wild))
    assert not list(tmp_path.glob("*.safetensors"))


def test_an_edited_config_is_refused(run, shapes, tmp_path):
    config = shutil.copytree(run, tmp_path / "run") / "config.yaml"
    config.write_text(config.read_text().replace("length: 20", "length: 40"))
    for words in (("resume", config.parent), ("probe", config.parent, shapes)):
        assert "train.length: 20, not 40" in refused(1, *words)


def test_a_file_that_changes_during_training_stops_it(tmp_path):
    points = np.random.default_rng(0).normal(size=(50, 3))
    np.save(tmp_path / "a.npy", points)
    os.utime(tmp_path / "a.npy", (0, 0))
    folder = tmp_path / "run"
    command = ("pretrain", tmp_path / "a.npy", *TINY, "--steps", 10**6, "--out", folder)
    process = start(*command, env={"POINTVEIL_CACHE_GB": "0"})
    wait_until(lambda: logged(folder) > 0, process)
    with (tmp_path / "a.npy").open("ab") as array:
        array.write(b"more")
    assert "a.npy: it was changed" in process.communicate()[1]


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        (lambda w: {f"module.{k}": v for k, v in w.items()}, "unexpected: module."),
        (lambda w: {k: v for k, v in w.items() if k != "mask_token"}, "missing: mask_token"),
        (lambda w: w | {"mask_token": np.zeros(17, np.float32)}, "mask_token is [17], not [16]"),
    ],
)
def test_weights_never_load_partly(damage, named, run, shapes, tmp_path):
    model = shutil.copytree(run, tmp_path / "run") / "model.safetensors"
    with safe_open(model, "numpy") as file:
        metadata = file.metadata()
    save_file(damage(load_file(run / model.name)), model, metadata)
    assert named in refused(1, "probe", model.parent, shapes)


def test_unreadable_files_are_all_named_before_training(tmp_path):
    data = write_shapes(tmp_path / "data")
    (data / "train").mkdir()
    (data / "train" / "cut.off").write_text("OFF\n3 1 0\n0 0 0\n")
    (data / "train" / "empty.ply").touch()
    np.save(data / "train" / "pickled.npy", np.array([{}]), allow_pickle=True)
    result = call(*command(data, tmp_path / "run"))
    assert result.returncode == 1
    assert all(name in result.stderr for name in ("cut.off", "empty.ply", "pickled.npy"))
    assert not (tmp_path / "run").exists()
