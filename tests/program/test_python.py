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
from pointveil import _messages, ops


@pytest.fixture(autouse=True)
def temporary_cache(monkeypatch):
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
    prediction = model.predict(tile[0], **tile[1])
    assert (model.task, list(model.classes), prediction.boxes) == ("segment", [2, 5, 6], None)
    assert np.array_equal(prediction.codes, expected.classification)
    assert np.array_equal(prediction.confidence, expected.confidence)


def test_points_that_are_not_labelled_keep_their_codes(segmenter, tile):
    xyz, fields = tile
    xyz[0] = np.nan
    codes = np.r_[1, 7, 9, np.ones(len(xyz) - 3)]
    model = pointveil.load(segmenter, threads=1)
    prediction = model.predict(xyz, classification=codes, **fields)
    assert prediction.codes[:3].tolist() == [1, 7, 9] and not prediction.confidence[:3].any()
    assert set(prediction.codes[3:]) == {2, 5, 6}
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
    prediction = model.predict(stack[:3], category="mace")
    assert model.classes == {1: "rod", 7: "head", 9: "head"}
    assert np.mean(prediction.codes == parts[:3]) > 0.9 and prediction.categories.tolist() == [
        0,
        0,
        0,
    ]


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
    prediction = pointveil.load(detector, unit="cm", threads=1).predict(xyz)
    assert rows and prediction.codes.tolist() == [row["code"] for row in rows]
    assert np.allclose(
        prediction.boxes, [[*r["centre"], *r["size"], r["yaw"]] for r in rows], rtol=0, atol=1e-3
    )


def test_an_empty_input_gives_an_empty_result(segmenter, detector, classifier):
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
        for cloud, prediction in zip(clouds, together, strict=True):
            assert np.array_equal(prediction.confidence, model.predict(cloud).confidence)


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
        "did you mean `steps`": lambda: pointveil.pretrain("demo:shapes", out=tmp_path, stepz=1),
    }.items():
        with pytest.raises(ValueError, match=message):
            mistake()
    with pytest.raises(pointveil.Error, match="no finite point"):
        pointveil.load(run).embed(xyz + np.nan)
    with pytest.raises(pointveil.Error, match="caf"):
        pointveil.load(tmp_path / os.fsdecode(b"caf\xe9"))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"lr": 0.01}, """unknown keyword 'lr': did you mean set={"train.rate": ...}?"""),
        ({"batch_size": 2}, "unknown keyword 'batch_size': did you mean `batch`?"),
        ({"help": True}, "unknown keyword 'help': see help(pointveil.pretrain)"),
        ({"unit": "feet"}, "unknown `unit` 'feet'"),
        ({"steps": "many"}, "`steps` = many"),
        ({"steps": 1, "epochs": 1}, "`epochs` or `steps`"),
    ],
)
def test_a_wrong_keyword_is_named_as_a_keyword(keywords, message, tmp_path):
    with pytest.raises(pointveil.UsageError, match=re.escape(message)) as raised:
        pointveil.pretrain("demo:shapes", out=tmp_path, **keywords)
    assert "--" not in str(raised.value)


def test_load_and_model_name_keywords(segmenter, tile):
    with pytest.raises(pointveil.UsageError, match=r"^`tile_points` must"):
        pointveil.load(segmenter, tile_points=5).predict(tile[0])
    for name, value in {"unit": "ft", "map": {3: 5}}.items():
        with pytest.raises(pointveil.UsageError, match=rf"^`{name}` is not an array.* to `load`"):
            pointveil.load(segmenter).predict(tile[0], **{name: value})
    with pytest.raises(pointveil.Error, match='up="y"'):
        pointveil.load(segmenter).predict(tile[0][:, [1, 2, 0]])


def test_notes_and_warnings_name_keywords(segmenter, shapes, survey, tmp_path, caplog):
    with caplog.at_level(logging.INFO):
        pointveil.finetune(shapes, task="classify", steps=0, out=tmp_path / "run")
    assert "`orientation`" in caplog.text and "--" not in caplog.text

    las = laspy.read(survey / "test/c.laz")
    las.classification[:] = 9
    las.write(tmp_path / "water.laz")
    with pytest.warns(UserWarning, match="`unlabelled`"):
        pointveil.predict(segmenter, tmp_path / "water.laz", out=tmp_path / "out.laz")


@pytest.mark.parametrize("name", ["--odd.laz", "a--out.ply", "--unit", "my --unit ft", "a --from"])
def test_an_error_keeps_the_name_of_a_file(name, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(pointveil.Error, match=f"^{re.escape(name)}[: ]"):
        pointveil.load(name)
    (tmp_path / f"{name}.html").touch()
    with pytest.raises(pointveil.Error, match=f"^{re.escape(name)}.html exists.*overwrite=True"):
        pointveil.reconstruct(run, "demo:shapes", out=f"{name}.html")


def test_an_error_keeps_the_name_of_a_file_within_a_folder(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/copy --unit ft, 2.ply").write_text("ply\n")
    write_ply(tmp_path / "data/a.ply", np.eye(3))
    with pytest.raises(pointveil.Error, match=r"(?s)skip_bad=True") as raised:
        pointveil.pretrain(tmp_path / "data", recipe=TINY[1], out=tmp_path / "run")
    assert "data/copy --unit ft, 2.ply" in str(raised.value)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Give --unit ft, or --unit m to insist", 'Give unit="ft", or unit="m" to insist'),
        ("give --out a new folder", "give `out` a new folder"),
        ("--from: it is unfinished", "`from_`: it is unfinished"),
        ("give --batch 4 or more", "give batch=4 or more"),
        ("--labels 100/scene is for scenes", 'labels="100/scene" is for scenes'),
        ("as --classes 1,2 does", "as classes=[1, 2] does"),
        ("as in --columns x,y,z.", 'as in columns=["x", "y", "z"].'),
        ("add --set train.recompute=true, or", 'add set={"train.recompute": True}, or'),
        (
            "with --set train.accumulate=2 --overwrite",
            'with set={"train.accumulate": 2} overwrite=True',
        ),
        ("give --data NAME=PATH.", 'give data={"NAME": "PATH"}.'),
        ("or --no-hold-out", "or hold_out=False"),
        ("To go on: pointveil resume runs/a", 'To go on: pointveil.resume("runs/a")'),
        ("To go on: pointveil resume 'it'\\''s'", """To go on: pointveil.resume("it's")"""),
        ("see 'pointveil recipes'.", "see pointveil.recipes()."),
        ("Repeat the command to go on", "Repeat the call to go on"),
        ("the model's --views and the data's", "the model's `views` and the data's"),
        ("it has no field 'a --out b'", "it has no field 'a --out b'"),
        ("use srun --mpi=pmix, or --bind-to", "use srun --mpi=pmix, or --bind-to"),
    ],
)
def test_a_message_is_rewritten_for_python(message, expected):
    assert _messages.in_python_terms(message) == expected


def test_every_parameter_is_documented():
    members = [getattr(pointveil, name) for name in pointveil.__all__] + list(vars(ops).values())
    functions = [f for f in members if inspect.isfunction(f) and "pointveil" in f.__module__]
    assert len(functions) > 25
    for function in [*functions, pointveil.Model.embed, pointveil.Model.predict]:
        text = inspect.getdoc(function)
        assert "Returns:" in text and "--" not in text, function
        for name in inspect.signature(function).parameters.keys() - {"self", "options"}:
            assert re.search(rf"(?m)^    {name}( \(.*\))?: [A-Z]", text), (function, name)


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


def test_no_grad_and_autocast_of_the_caller_change_nothing(shapes, tmp_path):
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
        return set(re.findall(r"(?m)^ {2,8}--([a-z-]+)", text)) - {"json"}

    for name in pointveil._workflows.__dict__.keys() & set(pointveil.__all__):
        parameters = inspect.signature(getattr(pointveil, name)).parameters
        keywords = {
            key for key, parameter in parameters.items() if parameter.kind == parameter.KEYWORD_ONLY
        }
        if "options" in parameters:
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


def test_an_empty_batch_gives_empty_parts(part_labeller):
    found = pointveil.load(part_labeller).predict(np.zeros((0, 200, 3)))
    assert found.codes.shape == found.confidence.shape == (0, 200)
