"""The Python package, against the program."""

import inspect
import json
import logging
import os
import re
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import get_args

import laspy
import numpy as np
import pytest
import torch
from boxes import yard
from helpers import BUILD, CACHE, TINY, model_bytes, ok, write_ply

import pointveil


@pytest.fixture(autouse=True)
def own_cache(monkeypatch):
    monkeypatch.setenv("POINTVEIL_CACHE", CACHE.name)


@pytest.fixture
def tile(survey):
    las = laspy.read(survey / "test/c.laz")
    fields = {"colour": np.c_[las.red, las.green, las.blue], "intensity": las.intensity}
    return las.xyz, fields


def test_a_scan_gets_the_labels_of_its_file(segmenter, survey, tile, tmp_path):
    ok("predict", segmenter, survey / "test/c.laz", "--out", tmp_path / "out.laz")
    expected = laspy.read(tmp_path / "out.laz")
    model = pointveil.load(segmenter, threads=1)
    found = model.predict(tile[0], **tile[1])
    assert (model.task, list(model.classes), found.boxes) == ("segment", [2, 5, 6], None)
    assert np.array_equal(found.codes, expected.classification)
    assert np.array_equal(found.confidence, expected.confidence)


def test_points_that_are_not_labelled_keep_their_codes(segmenter, tile):
    xyz, fields = tile
    xyz[0] = np.nan
    codes = np.r_[1, 7, 9, np.ones(len(xyz) - 3)]
    model = pointveil.load(segmenter, threads=1)
    found = model.predict(xyz, classification=codes, **fields)
    assert found.codes[:3].tolist() == [1, 7, 9] and not found.confidence[:3].any()
    assert set(found.codes[3:]) == {2, 5, 6}
    with pytest.warns(UserWarning, match="has no colour or intensity"):
        assert model.predict(xyz).codes[0] == -1


def test_features_are_those_of_the_files(run, scene_run, shapes, survey, tile, tmp_path):
    ok("embed", scene_run, survey / "test", "--per-point", "--out", tmp_path / "x.npy")
    features = pointveil.load(scene_run, threads=1).embed(tile[0], **tile[1])
    assert np.array_equal(features, np.load(tmp_path / "x.npy"))

    ok("embed", run, shapes / "test_points.npy", "--out", tmp_path / "x.npy")
    model, stack = pointveil.load(run / "model.safetensors"), np.load(shapes / "test_points.npy")
    assert np.allclose(model.embed(stack), np.load(tmp_path / "x.npy"), atol=1e-5)
    assert np.allclose(model.embed(np.asfortranarray(stack[3])), model.embed(stack)[3], atol=1e-2)


def test_shapes_get_their_classes_and_parts(classifier, part_labeller, shapes, tools):
    model = pointveil.load(classifier)
    stack, labels = (np.load(shapes / f"test_{name}.npy") for name in ("points", "labels"))
    assert model.classes == {0: "ball", 1: "disc", 2: "rod"}
    assert np.mean(model.predict(stack).codes == labels) * 100 == pytest.approx(
        ok("evaluate", classifier, shapes)["accuracy"]
    )
    assert model.predict(stack[2].tolist()).codes.shape == ()

    model = pointveil.load(part_labeller)
    stack, parts = (np.load(tools / f"test_{name}.npy") for name in ("points", "parts"))
    found = model.predict(stack[:3], category="mace")
    assert model.classes == {1: "rod", 7: "head", 9: "head"}
    assert np.mean(found.codes == parts[:3]) > 0.9 and found.categories.tolist() == [0, 0, 0]


def test_boxes_are_those_of_the_file_in_its_coordinates(detector, tmp_path):
    xyz = 100 * yard(100)[0] + [5e7, 0, 0]
    ok(
        "predict",
        detector,
        write_ply(tmp_path / "yard.ply", xyz),
        "--unit",
        "cm",
        "--out",
        tmp_path / "yard.json",
    )
    rows = json.loads((tmp_path / "yard.json").read_text())["boxes"]
    found = pointveil.load(detector, unit="cm", threads=1).predict(xyz)
    assert rows and found.codes.tolist() == [row["code"] for row in rows]
    assert np.allclose(
        found.boxes, [[*r["centre"], *r["size"], r["yaw"]] for r in rows], rtol=0, atol=1e-3
    )


def test_nothing_gives_nothing(segmenter, detector, classifier):
    assert pointveil.load(segmenter).predict(np.empty((0, 3))).codes.shape == (0,)
    assert pointveil.load(segmenter).embed(np.empty((0, 3))).shape == (0, 8)
    assert pointveil.load(detector).predict(np.empty((0, 3))).boxes.shape == (0, 7)
    assert pointveil.load(classifier).predict(np.empty((0, 9, 3))).codes.shape == (0,)


@pytest.mark.filterwarnings("ignore:.*has no colour")
def test_threads_share_a_model(segmenter, detector, classifier):
    clouds = [yard(seed)[0] for seed in range(12)]
    for run in (segmenter, detector, classifier):
        model = pointveil.load(run, threads=1)
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(model.predict, clouds))
        for cloud, found in zip(clouds, together, strict=True):
            assert np.array_equal(found.confidence, model.predict(cloud).confidence)


def test_mistakes_are_ordinary_exceptions(run, segmenter, tmp_path):
    xyz, model = np.zeros((5, 3)), pointveil.load(segmenter)
    for message, mistake in {
        r"must be \[points, 3\]": lambda: model.predict(np.zeros((5, 4))),
        "a row of 1 for each of the 5 points": lambda: model.predict(xyz, intensity=[1, 2]),
        "a row of 3": lambda: model.predict(xyz, colour=np.zeros((5, 4))),
        "did you mean 'classification'": lambda: model.predict(xyz, clasification=xyz[:, 0]),
        "could not convert": lambda: model.predict([["a", "b", "c"]]),
        "only pre-trained": lambda: pointveil.load(run).predict(xyz),
        "auto, cpu or cuda": lambda: pointveil.load(run, device="gpu"),
        "did you mean '--steps'": lambda: pointveil.pretrain("demo:shapes", out=tmp_path, stepz=1),
    }.items():
        with pytest.raises(ValueError, match=message):
            mistake()
    with pytest.raises(pointveil.Error, match="no finite point"):
        pointveil.load(run).embed(xyz + np.nan)
    with pytest.raises(pointveil.Error, match="caf"):
        pointveil.load(tmp_path / os.fsdecode(b"caf\xe9"))


def test_a_workflow_is_the_command(run, shapes, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    seen = []
    options = {"recipe": TINY[1], "steps": 20, "threads": 1, "out": "--odd name"}
    result = pointveil.pretrain(shapes, progress=seen.append, **options)
    assert result["steps"] == 20 and model_bytes(tmp_path / "--odd name") == model_bytes(run)
    assert (seen[-1].stage, seen[-1].done, seen[-1].total) == ("training", 20, 20)
    assert pointveil.info("--odd name") == ok("info", run)
    with caplog.at_level(logging.INFO):
        pointveil.pretrain(shapes, **options)
    assert "already finished" in caplog.text

    changes = {"encoder.widths": [8, 16, 32], "encoder.paper_init": False, "task.mask": "block"}
    recipe = pointveil.recipes(TINY[1], set=changes)
    assert all(recipe[k.split(".")[0]][k.split(".")[1]] == v for k, v in changes.items())
    tuned = pointveil.finetune(
        shapes, task="classify", from_=run, classes=["ball", 2], steps=1, hold_out=False, out="two"
    )
    assert pointveil.load(tuned["run"]).classes == {0: "ball", 2: "rod"}


def test_the_callers_modes_of_torch_change_nothing(shapes, tmp_path):
    def trained(name):
        pointveil.pretrain(shapes, recipe=TINY[1], steps=2, threads=1, out=tmp_path / name)
        return model_bytes(tmp_path / name)

    plain = trained("plain")
    for mode in (torch.no_grad(), torch.inference_mode(), torch.autocast("cpu")):
        with mode:
            assert trained(type(mode).__name__) == plain
    torch.set_default_dtype(torch.float64)
    try:
        with pytest.raises(ValueError, match="default dtype must be float32"):
            trained("double")
    finally:
        torch.set_default_dtype(torch.float32)


def test_every_flag_is_a_keyword():
    def flags_of(name):
        text = subprocess.run(
            [BUILD / "pointveil", name, "--help"], capture_output=True, text=True
        ).stdout
        return set(re.findall(r"(?m)^\s+--([a-z-]+)", text)) - {"help", "json"}

    for name in pointveil._workflows.__dict__.keys() & set(pointveil.__all__):
        parameters = inspect.signature(getattr(pointveil, name)).parameters
        keywords = {key for key, one in parameters.items() if one.kind == one.KEYWORD_ONLY}
        keywords |= get_args(parameters["options"].annotation)[0].__annotations__.keys()
        assert {k.rstrip("_").replace("_", "-") for k in keywords} - {"progress"} == flags_of(
            name
        ), name


def test_another_thread_runs_meanwhile_and_ctrl_c_saves_the_run(shapes, tmp_path):
    """Were the GIL held, no signal would be sent, and the run would finish."""
    log = tmp_path / "metrics.jsonl"

    def interrupt():
        while not (log.exists() and log.stat().st_size):
            threading.Event().wait(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        pointveil.pretrain(shapes, recipe=TINY[1], steps=5000, threads=1, out=tmp_path)
    assert 0 < pointveil.info(tmp_path)["steps"] < 5000
