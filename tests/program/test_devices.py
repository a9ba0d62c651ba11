"""The commands on a second device: the GPU in a build for CUDA, and otherwise the mock."""

import signal

import numpy as np
import pytest
from boxes import detect
from helpers import (
    BUILD,
    CLASSIFY,
    PARTS,
    TINY,
    call,
    gradient_of,
    ok,
    refused,
    relative_error,
    start,
    wait_until,
)
from scans import MSP, SEGMENT

MOCK = BUILD / "libpointveil_mock_gpu.so"
GPU = {"LD_PRELOAD": str(MOCK)} if MOCK.exists() else {}
ON_GPU = ("--device", "cuda", "--precision", "fp32")
ON_CPU = ("--device", "cpu", "--precision", "fp32")


@pytest.fixture(scope="module", autouse=True)
def some_gpu(tmp_path_factory):
    out = tmp_path_factory.mktemp("gpu") / "run"
    trial = call("pretrain", "nothing", *ON_GPU, "--out", out, env=GPU)
    if not MOCK.exists() and "no GPU was found" in trial.stderr:
        pytest.skip("there is no GPU")


@pytest.fixture
def job(request):
    """A training command, and the data to use its model on."""
    name = request.param
    command, data, options = {
        "umae": (
            "pretrain",
            "shapes",
            (*TINY, "--set", "encoder.drop_path=0", "--set", "task.drop_path=0"),
        ),
        "msp": (
            "pretrain",
            "survey",
            (*MSP, "--set", "task.dropout=0", "--set", "task.point_set=1"),
        ),
        "contrast": (
            "pretrain",
            "survey",
            (*MSP, "--set", "task.name=scene-contexts", "--set", "task.pairs=200"),
        ),
        "classify": ("finetune", "shapes", (*CLASSIFY, "--set", "task.dropout=0")),
        "parts": (
            "finetune",
            "tools",
            (*PARTS, "--set", "task.dropout=0", "--set", "input.votes=1"),
        ),
        "segment": ("finetune", "survey", SEGMENT),
    }.get(name, ("finetune", "yards", detect(name)))
    return command, request.getfixturevalue(data), *options


METHODS = "umae msp contrast classify parts segment votenet groupfree 3detr second centerpoint"


@pytest.mark.parametrize("job", METHODS.split(), indirect=True)
def test_a_step_has_the_gradient_that_it_has_on_the_cpu_and_its_model_is_scored(job, tmp_path):
    cpu = ok(*job, "--steps", 1, *ON_CPU, "--out", tmp_path / "cpu")
    gpu = ok(*job, "--steps", 1, *ON_GPU, "--out", tmp_path / "gpu", env=GPU)
    assert gpu["loss"] == pytest.approx(cpu["loss"], rel=1e-3)
    assert relative_error(gradient_of(tmp_path / "gpu"), gradient_of(tmp_path / "cpu")) < 1e-2
    if job[0] == "finetune":
        there = ok("evaluate", tmp_path / "gpu", job[1], *ON_GPU, env=GPU)
        here = ok("evaluate", tmp_path / "gpu", job[1], *ON_CPU)
        assert there[there["metric"]] == pytest.approx(here[here["metric"]], abs=1)


def test_features_are_those_of_the_cpu(run, scene_run, shapes, survey, tmp_path):
    for model, *data in ((run, shapes), (scene_run, survey / "test", "--per-point")):
        ok("embed", model, *data, *ON_CPU, "--out", tmp_path / "cpu.npy")
        ok("embed", model, *data, *ON_GPU, "--out", tmp_path / "gpu.npy", env=GPU)
        assert relative_error(np.load(tmp_path / "gpu.npy"), np.load(tmp_path / "cpu.npy")) < 1e-3


def test_the_other_commands_run_there(run, scene_run, shapes, survey, tmp_path):
    for model, data in ((run, shapes), (scene_run, survey)):
        model = model / "model.safetensors"
        there = ok("probe", model, data, *ON_GPU, env=GPU)
        assert there["accuracy"] == pytest.approx(
            ok("probe", model, data, *ON_CPU)["accuracy"], abs=2
        )
        ok("reconstruct", model, data, "--out", tmp_path / f"{data.name}.html", env=GPU)
    episode = ("--ways", 2, "--shots", 2, "--episodes", 1, "--steps", 2)
    assert 0 <= ok("fewshot", run, shapes, *episode, env=GPU)["mean"] <= 100


@pytest.mark.parametrize("begins_on_gpu", [True, False])
def test_a_run_moves_between_devices(begins_on_gpu, shapes, tmp_path):
    first, second = ("auto", "cpu") if begins_on_gpu else ("cpu", "auto")
    job = start(
        "pretrain", shapes, *TINY, "--steps", 60, "--device", first, "--out", tmp_path, env=GPU
    )
    log = tmp_path / "metrics.jsonl"
    wait_until(lambda: log.exists() and log.stat().st_size > 0, job)
    job.send_signal(signal.SIGINT)
    assert "stopped, with step" in job.communicate()[1]
    resumed = call("resume", tmp_path, "--device", second, env=GPU)
    assert (
        f"{'began on' if begins_on_gpu else 'goes on with'} a GPU and 1 threads in bf16"
        in resumed.stderr
    )
    assert ok("info", tmp_path)["steps"] == 60


@pytest.mark.skipif(not MOCK.exists(), reason="only the mock's memory can be limited")
def test_running_out_of_memory_names_a_setting_that_helps(shapes, tmp_path):
    small = GPU | {"MOCK_GPU_BYTES": str(6_000_000)}
    command = ("pretrain", shapes, *TINY, "--batch", 128, "--steps", 1, "--out", tmp_path / "run")
    message = refused(1, *command, env=small)
    assert "out of memory in step 1" in message and "train.accumulate=2" in message
    assert ok(*command, "--set", "train.accumulate=16", "--overwrite", env=small)["steps"] == 1
