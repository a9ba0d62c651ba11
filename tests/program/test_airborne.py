"""builtin:airborne: labelling raw surveys, refusing other scans, and adapting to a few labels."""

import json
import os
import shutil
import subprocess

import laspy
import numpy as np
import pytest
from helpers import BUILD, CACHE, ROOT, call, model_bytes, ok, refused
from landscapes import add_noise
from points import BUILDING, GROUND, LOW_NOISE, VEGETATION
from structures import Wing, of_wings
from towns import Town
from village import bare_ground, village

import pointveil

MODEL = "builtin:airborne"


def iou(truth, found):
    return 100 * (truth & found).sum() / (truth | found).sum()


def label(points, **fields):
    xyz = np.column_stack([points.xy, points.z])
    return pointveil.load(MODEL, threads=1).predict(xyz, **fields)


def write_raw(points, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    points.write(path)
    las = laspy.read(path)
    las.classification[:] = 1
    las.write(path)
    return path


@pytest.fixture(scope="module")
def points():
    return village(seed=0, side=90, density=6)


@pytest.fixture(scope="module")
def labelled(points, tmp_path_factory):
    folder = tmp_path_factory.mktemp("village")
    result = ok("predict", MODEL, write_raw(points, folder / "raw.laz"), "--out", folder / "a.laz")
    assert (result["kept"], result["warnings"]) == (0, [])
    return folder / "a.laz"


def test_models_lists_it_and_other_names_are_explained(survey, tmp_path):
    (row,) = ok("models")["models"]
    assert (row["name"], row["task"], row["classes"]) == (MODEL, "segment", [*range(1, 8)])
    assert row["megabytes"] < 10
    assert pointveil.models() == {"models": [row]}
    facts = ok("info", MODEL)
    assert facts["steps"] == facts["planned_steps"] == ok("recipes", "airborne")["train"]["length"]

    assert f"'{MODEL}'" in refused(2, "predict", "builtin:airborn", survey, "--out", tmp_path)
    assert "--from" in refused(2, "resume", MODEL)
    assert "--out" in refused(2, "pretrain", survey, "--out", MODEL, cwd=tmp_path)


def test_it_labels_a_raw_village_with_vegetation_by_its_height(points, labelled):
    codes = np.array(laspy.read(labelled).classification)
    assert iou(points.code == GROUND, codes == 2) > 98
    assert iou(points.code == BUILDING, codes == 6) > 90
    is_vegetation = np.isin(codes, (3, 4, 5))
    assert iou(points.code == VEGETATION, is_vegetation) > 90
    is_clear = is_vegetation & (np.abs(points.height[:, None] - [0.5, 1.5]).min(1) > 0.15)
    expected = 3 + np.digitize(points.height, (0.5, 1.5))
    assert (codes == expected)[is_clear].mean() > 0.995


@pytest.mark.parametrize("density", [2, 70])
def test_it_needs_only_coordinates_at_either_end_of_its_densities(density):
    points = village(seed=2, side=60, density=density)
    with pytest.warns(UserWarning, match="has no intensity or returns") as caught:
        codes = label(points).codes
    assert len(caught) == 1
    assert iou(points.code == GROUND, codes == 2) > 97
    assert iou(points.code == BUILDING, codes == 6) > 85


@pytest.mark.filterwarnings("ignore:.*has no intensity")
def test_noise_over_2_m_deep_is_labelled_and_leaves_no_pit(points):
    noisy = add_noise(add_noise(points, np.random.default_rng(4)), np.random.default_rng(5))
    codes = label(noisy).codes
    is_deep = noisy.height < -2  # a dense cluster above that may pass for ground
    assert is_deep.sum() > 100
    assert (codes[is_deep] == 7).all()
    assert (noisy.code[codes == 7] == LOW_NOISE).all()


@pytest.mark.filterwarnings("ignore:.*has no intensity")
def test_a_roof_wider_than_the_network_can_see_is_not_ground():
    random = np.random.default_rng(0)
    points = bare_ground(260, 2, random)
    points.terrain *= 0.02
    town = Town(points, random)
    town.build(of_wings([Wing(np.zeros(2), np.array([110, 100]), 8)]), np.array([130, 130]), 0.1)
    codes = label(town.points).codes
    assert iou(town.points.code == BUILDING, codes == 6) > 99
    assert town.points.height[codes == 2].max() < 2


def test_a_survey_gets_the_same_labels_however_it_is_cut(points, labelled, tmp_path):
    las = laspy.read(labelled.with_name("raw.laz"))
    is_west = np.array(las.x) < 40
    (tmp_path / "in").mkdir()
    for name, rows in (("west", is_west), ("east", ~is_west)):
        las[rows].write(tmp_path / f"in/{name}.laz")
    ok("predict", MODEL, tmp_path / "in", "--out", tmp_path / "out")
    whole = np.array(laspy.read(labelled).classification)
    for name, rows in (("west", is_west), ("east", ~is_west)):
        assert (laspy.read(tmp_path / f"out/{name}.laz").classification != whole[rows]).sum() <= 5


def test_other_kinds_of_scan_are_refused_unless_the_user_insists():
    random = np.random.default_rng(0)
    room = random.uniform(0, [5, 4, 3], (20_000, 3))
    room[:10_000, 2] = room[10_000:15_000, 0] = room[15_000:, 1] = 0
    ranges, angles = 1.8 / np.tan(random.uniform(0.03, 0.4, 60_000)), random.uniform(0, 7, 60_000)
    sweep = np.column_stack([ranges * np.cos(angles), ranges * np.sin(angles), 0 * ranges])
    sparse = random.uniform(0, [300, 300, 0.1], (9000, 3))
    model, insistent = pointveil.load(MODEL), pointveil.load(MODEL, insist=True)
    for xyz, cause in ((room, "like a room"), (sweep, "on the ground"), (sparse, "square metre")):
        with pytest.raises(pointveil.Error, match=f"{cause}.*insist"):
            model.predict(xyz)
        with pytest.warns(UserWarning):
            assert insistent.predict(xyz).codes.min() >= 1


def test_evaluate_takes_code_1_for_unlabelled_unless_it_is_named(points, tmp_path):
    points = points[np.arange(len(points))]
    points.code[points.xy[:, 0] > 45] = 1
    points.write(tmp_path / "a.laz")
    assert ok("evaluate", MODEL, tmp_path)["scored"] == (points.code != 1).sum()
    assert ok("evaluate", MODEL, tmp_path, "--classes", "1,2")["scored"] == (points.code < 3).sum()


def test_adapting_keeps_the_voxel_size_and_the_codes_whatever_the_users_names(points, tmp_path):
    sparse = points[np.arange(len(points))]
    sparse.code[np.arange(len(points)) % 400 > 0] = 1
    sparse.code[(sparse.code == VEGETATION) & (sparse.height < 1.5)] = 1
    (tmp_path / "few").mkdir()
    sparse.write(tmp_path / "few/a.laz")
    (tmp_path / "few/classes.txt").write_text("1 unclassified\n2 Ground\n5 trees\n6 roofs\n7 noise")
    run = tmp_path / "mine"
    tune = ("finetune", tmp_path / "few", "--task", "segment", "--from", MODEL, "--no-hold-out")
    said = call(*tune, "--steps", 10, "--out", run).stderr
    assert "knows 7 of the 7 classes" in said
    assert "from 0.2, 0.5, 1.5 m above the ground" in said
    settings = ok("recipes", run / "config.yaml")
    assert (settings["input"]["voxel"], settings["task"]["ground_check"]) == (0.7, True)
    assert settings["task"]["vegetation_heights"] == [0.2, 0.5, 1.5]
    assert sorted(pointveil.load(run).classes) == [*range(1, 8)]
    scores = ok("evaluate", run, tmp_path / "few")
    assert (scores["scored"], scores["accuracy"] > 95) == ((sparse.code != 1).sum(), True)

    finished = model_bytes(run)
    for name in ("model", "state"):
        (run / f"{name}.safetensors").unlink()
    ok("resume", run)
    assert model_bytes(run) == finished


@pytest.mark.filterwarnings("ignore:.*has no intensity")
def test_vegetation_that_classes_or_map_leave_out_counts_as_high_vegetation(points, tmp_path):
    (tmp_path / "in").mkdir()

    def unchanged(source, name, *options, plants_from=2):
        labels = points[np.arange(len(points))]
        labels.code[(points.code == VEGETATION) & (points.height < plants_from)] = 1
        labels.write(tmp_path / "in/a.laz")
        tune = ("finetune", tmp_path / "in", "--task", "segment", "--from", source, "--steps", 1)
        tune += ("--set", "train.adaptation_rate=0", "--set", "task.ground_check=false")
        ok(*tune, "--set", "task.vegetation_heights=[]", *options, "--out", tmp_path / name)
        model = pointveil.load(tmp_path / name, precision="fp32")
        return model.predict(np.column_stack([points.xy, points.z]))

    apart = unchanged(MODEL, "apart", "--classes", "2,4,5,6")
    assert (apart.codes == 4).sum() > 50
    first = tmp_path / "merged"
    for merged in (
        unchanged(MODEL, first.name, "--classes", "2,5,6"),
        unchanged(first, "again", "--recipe", "airborne"),
        unchanged(MODEL, "no-plants", "--classes", "2,5,6", plants_from=np.inf),
    ):
        assert (merged.codes[np.isin(apart.codes, (4, 5))] == 5).all()
        rest = merged.codes != 5  # dropping a class would raise their probabilities
        np.testing.assert_allclose(merged.confidence[rest], apart.confidence[rest], atol=5e-3)
    assert (unchanged(first, "split", "--classes", "2,4,5,6").codes == apart.codes).mean() > 0.999
    assert set(unchanged(first, "without", "--classes", "2,6").codes) == {2, 6}

    whole = unchanged(MODEL, "whole")
    assert (whole.codes == 3).sum() > 20
    for mapped in (
        unchanged(MODEL, "mapped", "--map", "3,4=5", plants_from=0),
        unchanged(tmp_path / "mapped", "mapped-again"),
    ):
        assert not np.isin(mapped.codes, (3, 4)).any()
        assert (mapped.codes[np.isin(whole.codes, (3, 4, 5))] == 5).all()
        rest = mapped.codes != 5
        np.testing.assert_allclose(mapped.confidence[rest], whole.confidence[rest], atol=5e-3)

    (tmp_path / "in/classes.txt").write_text("2 ground\n5 cars\n6 building\n")
    assert (unchanged(first, "cars").codes[apart.codes == 4] == 4).mean() > 0.9


def test_merged_vegetation_is_labelled_again_and_keeps_its_lowest_height(
    points, labelled, tmp_path
):
    (tmp_path / "in").mkdir()
    labels = points[np.arange(len(points))]
    labels.code[(points.code == VEGETATION) & (points.height < 2)] = 1
    labels.write(tmp_path / "in/a.laz")
    tune = ("finetune", tmp_path / "in", "--task", "segment", "--steps", 1)
    tune += ("--set", "train.adaptation_rate=0")
    ok(*tune, "--from", MODEL, "--map", "3,4=5", "--out", tmp_path / "mapped")
    ok(*tune, "--from", tmp_path / "mapped", "--out", tmp_path / "merged")

    def relabelled(source, name):
        ok("predict", tmp_path / "merged", source, "--out", tmp_path / name)
        return np.array(laspy.read(tmp_path / name / "a.laz").classification)

    before = np.array(laspy.read(labelled).classification)
    is_lower = np.isin(before, (3, 4))
    after = relabelled(labelled.parent, "again")
    assert is_lower.sum() > 50 and not np.isin(after, (3, 4)).any()
    assert (after[before == GROUND] == GROUND).mean() > 0.999

    (tmp_path / "road").mkdir()
    shutil.copy(labelled, tmp_path / "road")
    (tmp_path / "road/classes.txt").write_text("3 scrub\n4 street lights\n")
    assert np.array_equal(np.isin(relabelled(tmp_path / "road", "kept"), (3, 4)), before == 4)

    ok(*tune, "--from", tmp_path / "mapped", "--map", "3=2,4=5", "--out", tmp_path / "lawn")
    for run, merged, heights in (
        ("merged", [3, 4], [0.2, 0.5, 1.5]),
        ("lawn", [4], [0.2, 0.5, 1.5]),
    ):
        task = ok("recipes", tmp_path / run / "config.yaml")["task"]
        assert (task["merged_vegetation"], task["vegetation_heights"]) == (merged, heights)


@pytest.mark.parametrize(
    ("rule", "sources", "target"), [("3=2", (3,), 2), ("4,5=3", (4, 5), 3), ("3=0", (), 0)]
)
def test_a_run_writes_its_vegetation_as_its_map_says(
    points, labelled, tmp_path, rule, sources, target
):
    (tmp_path / "in").mkdir()
    points.write(tmp_path / "in/a.laz")
    tune = ("finetune", tmp_path / "in", "--task", "segment", "--from", MODEL, "--steps", 0)
    ok(*tune, "--map", rule, "--out", tmp_path / "run")

    def predicted(name, *options):
        source = labelled.with_name("raw.laz")
        ok("predict", tmp_path / "run", source, *options, "--out", tmp_path / name)
        return np.array(laspy.read(tmp_path / name).classification)

    before = np.array(laspy.read(labelled).classification)
    assert all((before == code).sum() > 20 for code in (3, 4, 5))
    after = predicted("mapped.laz")
    assert not np.isin(after, sources).any()
    assert (after == np.where(np.isin(before, sources), target, before)).mean() > 0.999
    assert np.array_equal(predicted("undone.laz", "--map", "3=3,4=4,5=5"), before)


def test_one_sided_labels_do_not_spread_over_the_survey(points, labelled, tmp_path):
    """Some trees are called buildings, and nothing else is labelled."""
    wrong = points[np.arange(len(points))]
    wrong.code[:] = 1
    wrong.code[np.flatnonzero((points.code == VEGETATION) & (points.height > 3))[:30]] = BUILDING
    (tmp_path / "in").mkdir()
    wrong.write(tmp_path / "in/a.laz")
    tune = ("finetune", tmp_path / "in", "--task", "segment", "--from", MODEL, "--no-hold-out")
    ok(*tune, "--classes", "2,5,6", "--out", tmp_path / "run")
    ok("predict", tmp_path / "run", labelled.with_name("raw.laz"), "--out", tmp_path / "a.laz")
    codes = np.array(laspy.read(tmp_path / "a.laz").classification)
    assert iou(points.code == GROUND, codes == 2) > 98
    assert iou(points.code == VEGETATION, codes == 5) > 80


def test_many_labels_in_one_place_move_it_no_more_than_a_few(points, tmp_path):
    def adaptation(name, rows):
        labels = points[np.arange(len(points))]
        labels.code[np.setdiff1d(np.arange(len(points)), rows)] = 1
        (tmp_path / name).mkdir()
        labels.write(tmp_path / name / "a.laz")
        tune = ("finetune", tmp_path / name, "--task", "segment", "--from", MODEL, "--no-hold-out")
        ok(*tune, "--steps", 1, "--out", tmp_path / f"{name}-run")
        settings = ok("recipes", tmp_path / f"{name}-run/config.yaml")
        return settings["train"]["adaptation_steps"], settings["task"]["distillation"]

    roof = points.xy[points.code == BUILDING]
    corner = roof[roof.sum(1).argmin()]
    steps, weight = adaptation("patch", np.hypot(*(points.xy - corner).T).argsort()[:300])
    assert (steps, weight > 4) == (40, True)
    steps, weight = adaptation("spread", np.random.default_rng(0).choice(len(points), 300))
    assert (steps > 240, weight < 0.7) == (True, True)


def test_it_distils_around_a_patch_with_more_labels_than_queries(points, tmp_path):
    patch = points[np.arange(len(points))]
    patch.code[(points.xy > 25).any(1)] = 1
    patch.write(tmp_path / "a.laz")
    tune = ("finetune", tmp_path / "a.laz", "--task", "segment", "--from", MODEL, "--no-hold-out")
    ok(*tune, "--steps", 4, "--set", "task.queries=50", "--out", tmp_path / "run")
    last = json.loads((tmp_path / "run/metrics.jsonl").read_text().splitlines()[-1])
    assert last["losses"]["distillation"] > 0


def test_a_scrap_of_a_tile_gets_a_warning(points):
    with pytest.warns(UserWarning) as caught:
        label(points[(points.xy < 8).all(1)])
    assert any("m wide" in str(warning.message) for warning in caught)


def test_it_adapts_to_a_survey_that_labels_only_the_ground(points, tmp_path):
    ground_only = points[np.arange(len(points))]
    ground_only.code[(points.code != GROUND) | (points.xy[:, 0] > 80)] = 1
    (tmp_path / "in").mkdir()
    ground_only.write(tmp_path / "in/a.laz")
    (tmp_path / "in/classes.txt").write_text("1 any class\u00a0but ground\n")
    run = tmp_path / "mine"
    tune = ("finetune", tmp_path / "in", "--task", "segment", "--from", MODEL, "--no-hold-out")
    said = call(*tune, "--steps", 1, "--out", run).stderr
    assert f"any class but ground: {(ground_only.code == 1).sum()}" in said
    assert pointveil.load(run).classes == pointveil.load(MODEL).classes

    expected = iou(ground_only.code == GROUND, points.code == GROUND)
    for model in (MODEL, run):
        scores = {
            row["code"]: row["iou"] for row in ok("evaluate", model, tmp_path / "in")["per_class"]
        }
        assert scores[2] == pytest.approx(expected, abs=2)
    result = ok("predict", MODEL, tmp_path / "in", "--keep", 1, "--out", tmp_path / "out")
    assert result["kept"] == (laspy.read(tmp_path / "out/a.laz").classification == 1).sum() > 10_000


def test_a_class_with_another_meaning_is_new_and_compare_trains_scratch_in_full(points, tmp_path):
    points.write(tmp_path / "a.laz")
    tune = (tmp_path, "--task", "segment", "--from", MODEL, "--steps", 1, "--labels", "10/class")
    tune += ("--classes", "2,5,6")
    out = tmp_path.with_name(tmp_path.name + "-out")
    assert "gently" in ok("compare", *tune, "--seeds", 1, "--out", out / "a")["arms"]
    heights = [
        ok("recipes", path)["task"]["heights"] for path in sorted(out.glob("a/*/*/config.yaml"))
    ]
    assert heights == [0, 5]

    (tmp_path / "classes.txt").write_text("2 ground\n5 trees\n6 water\n")
    said = call("finetune", *tune, "--out", out / "b").stderr
    assert "knows 2 of the 3" in said and "ground_check is off" in said and "gently" not in said


def test_a_model_adapted_to_rooms_takes_rooms(tmp_path):
    tune = ("finetune", "demo:rooms", "--task", "segment", "--from", MODEL, "--steps", 1)
    assert "not an airborne survey" in call(*tune, "--out", tmp_path).stderr
    settings = ok("recipes", tmp_path / "config.yaml")
    assert settings["input"]["voxel"] < 0.2
    assert not (settings["input"]["airborne"] or settings["task"]["ground_check"])


def test_the_demo_labels_a_tile(labelled, tmp_path):
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools/demo.sh").symlink_to(ROOT / "tools/demo.sh")
    (tmp_path / "build").symlink_to(BUILD)
    (tmp_path / "my tile.LAZ").symlink_to(labelled.with_name("raw.laz"))
    env = os.environ | {"DEMO_DATA": "my tile.LAZ", "POINTVEIL_CACHE": CACHE.name}
    subprocess.run([tmp_path / "tools/demo.sh"], env=env, check=True)
    codes = laspy.read(tmp_path / "runs/my tile-labelled.LAZ").classification
    assert (codes == laspy.read(labelled).classification).mean() > 0.9999


def test_real_scans_of_other_kinds_are_refused_and_surveys_are_not(shared, tmp_path):
    data = shared / "data"
    for folder in ("street/test", "nyu/test", "kitti-drives/test", "sunrgbd-100/test"):
        scan = min((data / folder).glob("*.laz"))
        assert "--insist" in refused(1, "predict", MODEL, scan, "--out", tmp_path / "a.laz")
    assert ok("evaluate", MODEL, data / "aerial", "--map", "3,4=5")["miou"] > 90
