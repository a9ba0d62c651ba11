import csv
import shutil

import numpy as np
import pytest
from helpers import CLASSIFY, TINY, call, model_bytes, ok, refused, write_ply, write_shapes
from scipy.spatial.transform import Rotation
from sklearn.metrics import balanced_accuracy_score, confusion_matrix


def predicted(run, out, *inputs):
    result = ok("predict", run, *inputs, "--out", out, "--overwrite")
    with out.open() as file:
        return result, list(csv.DictReader(file))


def test_training_beats_its_control_and_scores_as_scikit_learn(classifier, shapes, tmp_path):
    ok("finetune", shapes, *CLASSIFY, "--steps", 0, "--out", tmp_path / "untrained")
    assert ok("evaluate", tmp_path / "untrained", shapes)["accuracy"] < 70
    assert ok("evaluate", classifier, shapes)["accuracy"] > 90
    assert ok("evaluate", classifier, shapes, "--votes", 5)["accuracy"] > 90
    assert ok("evaluate", classifier, shapes / "train_points.npy")["scored_on_trained_data"]

    data = write_shapes(tmp_path / "data")
    truth = np.array([0] * 9 + [1] * 4 + [2] * 2)
    np.save(data / "test_labels.npy", truth)
    scores = ok("evaluate", classifier, data)
    rows = predicted(classifier, tmp_path / "x.csv", data / "test_points.npy")[1]
    guesses = [["ball", "disc", "rod"].index(row["class"]) for row in rows]
    assert scores["accuracy"] == pytest.approx(100 * np.mean(truth == guesses))
    assert scores["class_accuracy"] == pytest.approx(100 * balanced_accuracy_score(truth, guesses))
    assert scores["confusion"] == confusion_matrix(truth, guesses).tolist()
    assert ok("evaluate", classifier, data, "--classes", "ROD,1")["not_scored"] == {"class ball": 9}


def test_the_test_split_picks_nothing(classifier, tmp_path):
    data = write_shapes(tmp_path / "data")
    np.save(data / "test_labels.npy", np.random.default_rng(0).permutation(np.arange(15) % 3))
    ok("finetune", data, *CLASSIFY, "--out", tmp_path / "run")
    assert model_bytes(tmp_path / "run") == model_bytes(classifier)


def test_a_plain_folder_may_lie_any_way_up(classifier, shapes, tmp_path):
    points = np.load(shapes / "test_points.npy")
    np.save(tmp_path / "turned.npy", points @ Rotation.random(15, rng=0).as_matrix() + 7)

    def confidences(run, name):
        return [float(row["confidence"]) for row in predicted(run, tmp_path / "x.csv", name)[1]]

    inputs = (shapes / "test_points.npy", tmp_path / "turned.npy")
    first, second = (confidences(classifier, name) for name in inputs)
    assert first == pytest.approx(second, abs=2e-3)
    aligned = tmp_path / "aligned"
    ok("finetune", shapes, *CLASSIFY, "--orientation", "aligned", "--steps", 30, "--out", aligned)
    first, second = (confidences(aligned, name) for name in inputs)
    assert first != pytest.approx(second, abs=2e-3)


def test_size_tells_classes_apart_and_a_strange_one_is_named(tmp_path):
    rng = np.random.default_rng(0)
    names = {"=1+1": 1, "M8": 1.33, 'a "b", c': 1.77, "frame": 500}

    def box(size):
        return rng.uniform(-1, 1, (150, 3)) * [1, 0.6, 0.3] * size

    for i in range(18):
        for name, size in names.items():
            write_ply(
                tmp_path / "data" / ("train" if i < 12 else "test") / name / f"{i}.ply", box(size)
            )
    data, run = tmp_path / "data", tmp_path / "run"
    ok("finetune", data, *CLASSIFY, "--size", "ignore", "--steps", 60, "--out", tmp_path / "blind")
    assert ok("evaluate", tmp_path / "blind", data)["accuracy"] < 60
    ok("finetune", data, *CLASSIFY, "--out", run)
    assert ok("evaluate", run, data)["accuracy"] > 90

    files = [write_ply(tmp_path / f"{size}.ply", box(size)) for size in (1, 1.77, 0.001)]
    result, rows = predicted(run, tmp_path / "x.csv", *files)
    assert [row["class"] for row in rows[:2]] == ["'=1+1", 'a "b", c']
    assert [row["unusual_size"] for row in rows] == ["no", "no", "yes"]
    assert [str(files[2]) in warning for warning in result["warnings"]] == [True]
    assert "exists" in refused(2, "predict", run, files[0], "--out", tmp_path / "x.csv")


def test_data_without_splits_is_scored_on_the_same_shapes_at_any_limit(run, shapes, tmp_path):
    data = tmp_path / "data"
    data.mkdir()
    for kind in ("points", "labels"):
        shutil.copy(shapes / f"train_{kind}.npy", data / f"{kind}.npy")
    options = ("--from", run, "--steps", 2, "--seeds", 1, "--labels", "2/class,50%,all")
    result = ok("compare", data, "--task", "classify", *options, "--out", tmp_path / "cmp")
    assert (result["metric"], result["split"]) == ("accuracy", "held-out shapes")
    assert result["scored_on_trained_data"]  # the run was pre-trained on them
    samples, scored = [], set()
    for name in ("2-per-class", "50-percent", "all"):
        scratch = tmp_path / "cmp" / name / "scratch-0"
        samples.append(ok("info", scratch)["samples"])
        scores = ok("evaluate", scratch, data)
        assert not scores["scored_on_trained_data"]
        scored.add(scores["scored"])
    assert scored == {30 - samples[2]}
    assert samples[0] == 6
    assert abs(samples[1] - samples[2] / 2) <= 1.5  # each of three classes is rounded


def test_resuming_keeps_the_chosen_classes(shapes, tmp_path):
    ok("finetune", shapes, *CLASSIFY, "--classes", "rod,0", "--steps", 3, "--out", tmp_path)
    whole = model_bytes(tmp_path)
    for name in ("model", "state"):
        (tmp_path / f"{name}.safetensors").unlink()
    ok("resume", tmp_path)
    assert model_bytes(tmp_path) == whole
    assert ok("info", tmp_path)["classes"] == [0, 2]


def test_fewshot_draws_seeded_episodes_and_labels_the_papers_figure(run, shapes):
    command = ("fewshot", run, shapes, "--ways", 2, "--shots", 3, "--episodes", 3, "--steps", 90)
    command += ("--set", "train.rate=0.005")
    plain, best = ok(*command), ok(*command, "--best-epoch")
    accuracies = [episode["accuracy"] for episode in plain["episodes"]]
    assert (plain["mean"], plain["std"]) == pytest.approx(
        (np.mean(accuracies), np.std(accuracies, ddof=1))
    )
    assert plain["mean"] > 75
    assert {(len(episode["classes"]), episode["queries"]) for episode in plain["episodes"]} == {
        (2, 10)
    }
    assert "best_epoch_on_test_mean" not in plain
    assert best["episodes"] == plain["episodes"]
    assert best["best_epoch_on_test_mean"] >= best["mean"]
    assert "too high" in best["warnings"][0]
    assert "only 3 classes" in refused(2, "fewshot", run, shapes, "--ways", 4)


@pytest.mark.parametrize(
    "settings",
    [
        "task.mask=block task.loss=chamfer-l1 encoder.scales=1",
        "task.loss=chamfer+emd encoder.scales=4",
        "encoder.name=point-mae encoder.width=24 encoder.depth=3 encoder.patches=8 task.loss=emd",
    ],
)
def test_every_ablation_is_a_setting_and_finetunes(settings, shapes, tmp_path):
    changes = [f"--set={setting}" for setting in settings.split()]
    assert (
        ok("pretrain", shapes, *TINY, *changes, "--steps", 2, "--out", tmp_path / "a")["loss"] > 0
    )
    tuning = ("--from", tmp_path / "a", "--steps", 2, "--out", tmp_path / "b")
    assert ok("finetune", shapes, "--task", "classify", *tuning)["skipped"] == 0
    sizes = [ok("info", tmp_path / name)["encoder_parameters"] for name in "ab"]
    assert sizes[0] == sizes[1]


def test_the_papers_recipes_resolve_and_a_run_lends_them_its_patches(run, shapes, tmp_path):
    for row in ok("recipes")["recipes"]:
        assert ok("recipes", row["name"])["train"]["length"] > 0
    assert "unknown --task" in call("finetune", shapes, "--task", "sort", "--out", tmp_path).stderr
    options = ("--recipe", "modelnet40", "--from", run, "--steps", 1, "--batch", 2)
    ok("finetune", shapes, "--task", "classify", *options, "--out", tmp_path)
    settings = ok("recipes", tmp_path / "config.yaml")
    assert (settings["input"]["points"], settings["encoder"]["patches"]) == (1024, [128, 64, 32])


def test_class_folders_may_look_like_codes_but_not_like_splits(tmp_path):
    rng = np.random.default_rng(0)
    for i in range(9):
        write_ply(
            tmp_path / f"data/{1 + i % 3}/{i}.ply", rng.normal(size=(20, 3)) * (1 + 99 * (i == 8))
        )
    (tmp_path / "data/classes.txt").write_text("1\n2\n3\n")
    command = ("finetune", tmp_path / "data", *CLASSIFY, "--steps", 0, "--no-hold-out")
    assert "8.ply" in call(*command, "--out", tmp_path / "a").stderr  # it is in another unit
    rows = ok("evaluate", tmp_path / "a", tmp_path / "data")["per_class"]
    assert [(row["class"], row["shapes"]) for row in rows] == [("1", 3), ("2", 3), ("3", 3)]
    (tmp_path / "data/3").rename(tmp_path / "data/valid")
    assert "a class or a split" in refused(1, *command, "--out", tmp_path / "b")


def test_a_label_budget_is_exact_among_copies(shapes, tmp_path):
    for name in ("points", "labels"):
        values = np.load(shapes / f"train_{name}.npy")
        np.save(tmp_path / f"train_{name}.npy", np.concatenate([values, values]))
    options = (*CLASSIFY, "--labels", "3/class", "--steps", 0, "--out", tmp_path / "run")
    assert ok("finetune", tmp_path, *options)["samples"] == 9
