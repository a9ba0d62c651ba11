import json
import shutil
import signal

import laspy
import numpy as np
import pytest
from helpers import call, model_bytes, ok, refused, start, wait_until
from safetensors.numpy import load_file, save_file
from scans import MSP, SEGMENT, landscape, write_las
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler


def weights(run, prefix="encoder."):
    return {k: v for k, v in load_file(run / "model.safetensors").items() if k.startswith(prefix)}


def same(first, second):
    return first.keys() == second.keys() and all(np.array_equal(first[k], second[k]) for k in first)


def last_row(run):
    return json.loads((run / "metrics.jsonl").read_text().splitlines()[-1])


def test_pretraining_never_reads_labels_or_the_test_split(scene_run, tmp_path):
    for seed, name in enumerate(("train/x.laz", "train/y.laz")):
        xyz, codes = landscape(seed)
        noise = np.where(np.arange(len(codes)) % 2, 7, 0)
        write_las(
            tmp_path / "data" / name, xyz, codes, offset=(1000 * seed, 0, 0), classification=noise
        )
    (tmp_path / "data/classes.txt").write_bytes(b"\xff\xfe")
    ok("pretrain", tmp_path / "data", *MSP, "--steps", 60, "--out", tmp_path / "run")
    assert model_bytes(tmp_path / "run") == model_bytes(scene_run)


def test_resuming_restores_the_teacher_exactly(scene_run, survey, tmp_path):
    run = tmp_path / "run"
    process = start("pretrain", survey, *MSP, "--steps", 60, "--out", run)
    log = run / "metrics.jsonl"
    wait_until(lambda: log.exists() and log.read_text().count("\n") >= 5, process)
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 1
    ok("resume", run)
    assert model_bytes(run) == model_bytes(scene_run)
    teacher = {k.removeprefix("teacher."): v for k, v in weights(run, "teacher.").items()}
    assert teacher.keys() == weights(run).keys()
    assert not same(teacher, weights(run))
    assert 0.1 < last_row(run)["measures"]["teacher_spread"] <= 1


@pytest.mark.parametrize(
    ("settings", "losses"),
    [
        ("task.attention=cross task.deep_feature=0", "colour echo shape_context"),
        ("task.attention=cross++ task.echo=0 input.colour=false", "deep_feature shape_context"),
        ("task.point_set=1 task.shape_context=0 task.colour=0", "deep_feature echo point_set"),
        ("task.name=point-contrast task.pairs=100", "contrast"),
        ("task.name=scene-contexts task.pairs=100 task.partitions=8", "contrast"),
    ],
)
def test_every_ablation_is_a_setting(settings, losses, survey, tmp_path):
    changes = [f"--set={setting}" for setting in settings.split()]
    assert ok("pretrain", survey, *MSP, *changes, "--steps", 2, "--out", tmp_path)["skipped"] == 0
    assert sorted(last_row(tmp_path)["losses"]) == losses.split()


def test_scans_choose_the_scene_recipe_and_the_papers_takes_a_step(survey, tmp_path):
    assert (
        ok("pretrain", survey, "--steps", 1, "--out", tmp_path / "a")["recipe"] == "structure-small"
    )
    small = ("--set", "input.points=300", "--batch", 1, "--steps", 1)
    ok("pretrain", "demo:rooms", "--recipe", "msp", *small, "--out", tmp_path / "b")
    tuning = ("finetune", "demo:rooms", "--task", "segment", *small, "--from", tmp_path / "b")
    assert ok(*tuning, "--out", tmp_path / "c")["recipe"] == "segment"


def test_finetuning_begins_with_the_whole_encoder_or_not_at_all(scene_run, run, survey, tmp_path):
    tune = ("finetune", survey, "--task", "segment", "--steps", 0)
    ok(*tune, "--from", scene_run / "model.safetensors", "--out", tmp_path / "a")
    assert same(weights(tmp_path / "a"), weights(scene_run))
    assert str(scene_run).encode() not in model_bytes(tmp_path / "a")
    assert str(scene_run) not in (tmp_path / "a/report.html").read_text()
    assert "data.pretrained" in refused(2, *tune, "--out", tmp_path / "a")

    out = ("--out", tmp_path / "b")
    wider = ("--set", "encoder.widths=8,16,24")
    assert "levels.1.down.conv.weight" in refused(2, *tune, "--from", scene_run, *wider, *out)
    assert "encoder of shapes" in refused(2, *tune, "--from", run, *out)
    damaged = shutil.copytree(scene_run, tmp_path / "damaged")
    assert "--from" in refused(2, *tune, "--from", damaged, "--out", damaged, "--overwrite")
    save_file(weights(scene_run, "decoder."), damaged / "model.safetensors")
    refused(1, *tune, "--from", damaged, *out)
    assert not (tmp_path / "b").exists()
    assert "only pre-trained" in refused(2, "evaluate", scene_run, survey)


def test_a_frozen_encoder_stays_while_the_head_learns(scene_run, survey, tmp_path):
    frozen = ("--set", "train.pretrained_rate=0", "--steps", 3)
    for name, options in (("a", ("--from", scene_run)), ("b", ())):
        ok("finetune", survey, *SEGMENT, *frozen, *options, "--out", tmp_path / name)
    ok("finetune", survey, *SEGMENT, "--steps", 3, "--out", tmp_path / "c")
    assert same(weights(tmp_path / "a", "encoder.stem"), weights(scene_run, "encoder.stem"))
    assert same(weights(tmp_path / "b"), weights(tmp_path / "c"))  # from scratch it has no effect


def test_other_fields_and_another_spacing_are_adapted_to_and_named(scene_run, survey, tmp_path):
    grey = write_las(tmp_path / "grey/a.laz", *landscape(0), point_format=6, scale=0.001)
    ok("pretrain", grey, *MSP, "--steps", 3, "--out", tmp_path / "pre")
    tune = ("finetune", *SEGMENT, "--steps", 0)
    said = call(*tune, survey, "--from", tmp_path / "pre", "--out", tmp_path / "a").stderr
    assert "never seen colour" in said
    assert "voxels are scaled" in said
    voxels = [ok("recipes", tmp_path / r / "config.yaml")["input"]["voxel"] for r in ("pre", "a")]
    assert voxels[1] == pytest.approx(10 * voxels[0], rel=0.1)
    stem = weights(tmp_path / "a")["encoder.stem.weight"]
    assert not stem[:, :4].any()
    assert np.array_equal(stem[:, 4:6], weights(tmp_path / "pre")["encoder.stem.weight"][:, 4:6])
    said = call(*tune, grey, "--from", scene_run, "--out", tmp_path / "b").stderr
    assert "knows colour, which is not used here" in said


def test_a_score_on_pretraining_data_is_marked_after_its_run_is_gone(survey, tmp_path):
    pre, run = tmp_path / "pre", tmp_path / "run"
    ok("pretrain", survey / "test", *MSP, "--steps", 1, "--out", pre)
    ok("finetune", survey, *SEGMENT, "--from", pre, "--steps", 1, "--out", run)
    shutil.rmtree(pre)
    (run / "model.safetensors").unlink()
    ok("resume", run)
    scores = ok("evaluate", run, survey)
    assert scores["scored_on_trained_data"]
    assert "pre-trained on" in scores["warnings"][0]

    for name in ("model", "state"):  # as if it had been killed before its first checkpoint
        (run / f"{name}.safetensors").unlink()
    assert "no longer at" in refused(1, "resume", run)


def test_embedded_points_keep_their_order_in_any_tiling(scene_run, tmp_path):
    xyz, codes = landscape(5, side=100)
    order = np.random.default_rng(0).permutation(len(xyz))
    withheld = np.arange(len(xyz)) == 3
    first = write_las(tmp_path / "=a.laz", xyz, codes, withheld=withheld)
    second = write_las(tmp_path / "b.laz", xyz[order], codes[order], withheld=withheld[order])
    out = tmp_path / "x.npy"
    options = ("--per-point", "--precision", "fp32", "--out", out)
    result = ok("embed", scene_run, first, second, *options)
    both = np.load(out)
    assert both.shape == (result["rows"], result["dim"]) == (80000, 8)
    assert np.flatnonzero(np.isnan(both[:40000]).any(1)).tolist() == [3]
    np.testing.assert_allclose(both[40000:], both[:40000][order], atol=1e-3)
    assert out.with_suffix(".csv").read_text().splitlines()[2] == f"40000,40000,{second}"

    ok("embed", scene_run, first, "--tile-points", 30000, *options)
    assert np.isclose(np.load(out), both[:40000], atol=1e-3).mean() > 0.999
    assert "--per-point" in refused(2, "embed", scene_run, first, "--out", out)


def test_the_probe_of_points_agrees_with_scikit_learn(scene_run, survey, tmp_path):
    def examples(name):
        ok("embed", scene_run, survey / name, "--per-point", "--out", tmp_path / "x.npy")
        return np.load(tmp_path / "x.npy"), np.array(laspy.read(survey / name).classification)

    train, test = examples("train/a.laz"), examples("test/c.laz")
    scaler = StandardScaler().fit(train[0])
    fitted = LogisticRegression(max_iter=500).fit(scaler.transform(train[0]), train[1])
    scores = ok("probe", shutil.copytree(scene_run, tmp_path / "run"), survey)
    expected = 100 * fitted.score(scaler.transform(test[0]), test[1])
    assert scores["accuracy"] == pytest.approx(expected, abs=3)
    assert (scores["split"], scores["scored"]) == ("test", 6400)

    ok("pretrain", survey, *MSP, "--steps", 0, "--out", tmp_path / "untrained")
    control = ok("probe", tmp_path / "untrained", survey)
    assert control["miou"] == control["untrained_miou"] == scores["untrained_miou"]
