"""Settings that would give a run without meaning are refused before it begins."""

import pytest
from helpers import TINY, ok, refused
from scans import MSP


def flags(changes):
    return [word for change in changes.split() for word in ("--set", change)]


ONLY_NEIGHBOURS = "task.deep_feature=0 task.colour=0 task.echo=0 task.radius=0.1 input.voxel=0.01"


@pytest.mark.parametrize(
    ("changes", "remedy"),
    [
        ("task.cube=1000", "Lower task.cube"),
        ("input.voxel=50", "Lower task.cube or input.voxel"),
        (ONLY_NEIGHBOURS, "Raise task.radius"),
        (f"{ONLY_NEIGHBOURS} task.shape_context=0 task.point_set=1", "Raise task.radius"),
        ("task.name=scene-contexts task.pairs=50 task.near=999 task.far=1000", "Lower task.near"),
        ("train.rate=0 train.lowest_rate=0", "raise train.rate"),
    ],
)
def test_pretraining_on_scenes_with_nothing_to_learn(changes, remedy, survey, tmp_path):
    command = ("pretrain", survey, *MSP, *flags(changes), "--steps", 2, "--out", tmp_path / "run")
    said = refused(2, *command)
    assert "nothing to learn" in said and remedy in said
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [("encoder.neighbours=1,3,2", "only its centre"), ("task.mask_ratio=0.02", "hides none")],
)
def test_pretraining_on_shapes_with_nothing_to_learn(changes, cause, shapes, tmp_path):
    command = ("pretrain", shapes, *TINY, *flags(changes), "--steps", 2, "--out", tmp_path / "run")
    assert cause in refused(2, *command)
    assert not (tmp_path / "run").exists()


def test_a_crop_of_a_few_cubes_is_enough(survey, tmp_path):
    command = ("pretrain", survey, *MSP, "--set", "task.cube=20", "--steps", 1, "--out", tmp_path)
    assert ok(*command)["loss"] > 0


@pytest.mark.parametrize("base", ["like: segment-small\n", ""])
@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("train:\n  batch:\n", "train.batch"),
        ("train: { batch: null }", "train.batch"),
        ("train: { batch: ~ }", "train.batch"),
        ("encoder: { name: }", "encoder.name"),
        ("train:\n  bacth:\n", "train.bacth"),
        ("train:\n", "train"),
        ("trian:\n", "trian"),
    ],
)
def test_a_key_without_a_value_in_a_recipe(base, text, key, tmp_path):
    (tmp_path / "mine.yaml").write_text(base + text)
    assert f"mine.yaml: {key} has no value" in refused(2, "recipes", tmp_path / "mine.yaml")


@pytest.mark.parametrize("change", ["train.batch=", "train.batch=~", "task.classes=", "task.name="])
def test_a_key_without_a_value_in_a_flag(change):
    said = refused(2, "recipes", "segment-small", "--set", change, "--batch", 3)
    assert f"--set {change} has no value" in said


def test_what_is_left_out_or_plainly_empty_is_no_error(tmp_path):
    (tmp_path / "mine.yaml").write_text("---\nlike: segment-small\ntrain: {}\n")
    settings = ok("recipes", tmp_path / "mine.yaml", "--set", "task.classes=[]")
    assert (settings["train"]["batch"], settings["task"]["classes"]) == (5, [])


def test_a_second_document_in_a_recipe_is_not_ignored(tmp_path):
    (tmp_path / "mine.yaml").write_text("like: segment-small\n---\ntrain: { batch: 2 }\n")
    assert "line 3 is in a second YAML document" in refused(2, "recipes", tmp_path / "mine.yaml")
