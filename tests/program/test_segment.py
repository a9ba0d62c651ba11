import shutil
import signal

import laspy
import numpy as np
import pytest
from helpers import call, model_bytes, ok, refused, start, wait_until
from scans import SEGMENT, geo_keys, landscape, write_las
from sklearn.metrics import jaccard_score


def test_training_beats_its_control_and_scores_as_scikit_learn(segmenter, survey, tmp_path):
    ok("finetune", survey, *SEGMENT, "--steps", 0, "--out", tmp_path / "untrained")
    assert ok("evaluate", tmp_path / "untrained", survey)["miou"] < 40
    scores = ok("evaluate", segmenter, survey)
    assert scores["miou"] > 85
    assert (scores["split"], scores["scored_on_trained_data"]) == ("test", False)
    assert [row["class"] for row in scores["per_class"]] == [
        "ground",
        "high vegetation",
        "building",
    ]

    ok("predict", segmenter, survey / "test" / "c.laz", "--out", tmp_path / "c.laz")
    las = laspy.read(tmp_path / "c.laz")
    ious = 100 * jaccard_score(las.original_class, np.array(las.classification), average=None)
    assert [row["iou"] for row in scores["per_class"]] == pytest.approx(ious)
    assert ok("evaluate", segmenter, survey, "--views", 4)["miou"] > 85
    assert ok("evaluate", segmenter, survey / "train")["scored_on_trained_data"]


def test_codes_may_have_gaps_and_an_unseen_one_is_reported(tmp_path):
    xyz, codes = landscape(0)
    codes[codes == 5] = 65
    write_las(tmp_path / "data/train/a.laz", xyz, codes)
    codes[:10], codes[10:30], codes[30:60] = 9, 1, 7
    test = write_las(tmp_path / "data/test/b.laz", xyz + 1, codes, withheld=np.arange(6400) == 99)
    run = tmp_path / "run"
    ok("finetune", tmp_path / "data", *SEGMENT, "--steps", 40, "--out", run)
    assert ok("info", run)["classes"] == [2, 6, 65]
    scores = ok("evaluate", run, tmp_path / "data")
    assert scores["not_scored"] == {"code 9": 10, "unlabelled": 20, "noise": 30, "withheld": 1}
    assert scores["not_scored_percent"] == pytest.approx(100 * 61 / 6400)

    ok("predict", run, test, "--out", tmp_path / "b.laz")
    assert set(laspy.read(tmp_path / "b.laz").classification) == {2, 6, 65, 9, 7}
    old = write_las(tmp_path / "old.las", *landscape(0), point_format=3)
    assert "holds codes up to 31" in refused(1, "predict", run, old, "--out", tmp_path / "new.las")
    assert not (tmp_path / "new.las").exists()


def test_classes_txt_or_the_flag_gives_reserved_codes_another_meaning(tmp_path):
    xyz, codes = landscape(0)
    data = write_las(tmp_path / "data/a.laz", xyz, np.select([codes == 5, codes == 6], [18, 1], 2))
    train = (
        "finetune",
        data.parent,
        *SEGMENT,
        "--steps",
        0,
        "--overwrite",
        "--out",
        tmp_path / "run",
    )
    assert "a.laz has only ground labelled" in refused(2, *train)
    ok(*train, "--classes", "1,18")
    assert ok("info", tmp_path / "run")["classes"] == [1, 18]
    (data.parent / "classes.txt").write_text("0 ignore\n1 car\n2 road\n18 pole\n")
    ok(*train)
    assert ok("info", tmp_path / "run")["classes"] == [1, 2, 18]


def test_a_few_patches_in_a_large_tile_are_enough(survey, tmp_path):
    xyz, codes = landscape(5, side=120)
    drawn = np.zeros(len(codes), bool)
    for code in (2, 5, 6):
        for centre in xyz[codes == code][:4]:
            drawn |= np.abs(xyz - centre)[:, :2].max(1) < 2.5
    assert drawn.mean() < 0.03
    write_las(tmp_path / "data/train/a.laz", xyz, np.where(drawn, codes, 1))
    ok("finetune", tmp_path / "data", *SEGMENT, "--steps", 150, "--out", tmp_path / "run")
    assert ok("evaluate", tmp_path / "run", survey)["miou"] > 75


def test_data_without_splits_is_scored_on_held_out_blocks(tmp_path):
    xyz, codes = landscape(0, side=60)
    data, run = write_las(tmp_path / "a.laz", xyz, codes), tmp_path / "run"
    ok("finetune", data, *SEGMENT, "--steps", 2, "--out", run)
    scores = ok("evaluate", run, data)
    assert (scores["split"], scores["scored_on_trained_data"]) == ("held-out blocks", False)
    assert 70 < scores["not_scored_percent"] < 85
    assert ok("evaluate", run, data, "--unit", "ft")["scored_on_trained_data"]


def test_a_score_from_too_few_patches_says_so(tmp_path):
    xyz, codes = landscape(0)
    codes[np.flatnonzero(codes == 6)[20:]] = 1
    data, run = write_las(tmp_path / "a.laz", xyz, codes), tmp_path / "run"
    options = ("--classes", "2,5,6", "--steps", 1, "--out", run)
    assert "too few to score" in call("finetune", data, *SEGMENT, *options).stderr
    assert "building has too few scored points" in ok("evaluate", run, data)["warnings"][0]


def test_a_run_remembers_its_unit_and_label_field(tmp_path):
    xyz, codes = landscape(0)
    fields = "".join(f"property float {name}\n" for name in ("x", "y", "z", "label", "truth"))
    header = f"ply\nformat ascii 1.0\nelement vertex {len(xyz)}\n{fields}end_header"
    data, run = tmp_path / "a.ply", tmp_path / "run"
    np.savetxt(data, np.c_[xyz * 1000, 0 * codes, codes], header=header, comments="")
    told = ("--unit", "mm", "--label-field", "truth")
    ok("finetune", data, *SEGMENT, "--steps", 2, *told, "--out", run)
    assert ok("evaluate", run, data) == ok("evaluate", run, data, *told)

    placeholders = (
        "predict",
        run,
        data,
        "--label-field",
        "label",
        "--overwrite",
        "--out",
        tmp_path / "b.ply",
    )
    assert "--unlabelled" in ok(*placeholders)["warnings"][0]
    assert ok(*placeholders, "--unlabelled", 0)["changed"] == len(xyz)


def test_resuming_is_exact_and_the_test_split_is_never_read(segmenter, survey, tmp_path):
    data, run = shutil.copytree(survey, tmp_path / "data"), tmp_path / "run"
    (data / "test" / "c.laz").write_text("not a scan")
    (data / "train" / "a.laz").rename(data / "train" / "z.laz")
    process = start("finetune", data, *SEGMENT, "--steps", 150, "--out", run)
    log = run / "metrics.jsonl"
    wait_until(lambda: log.exists() and log.stat().st_size > 0, process)
    process.send_signal(signal.SIGTERM)
    assert "To go on" in process.communicate()[1]
    ok("resume", run)
    assert model_bytes(run) == model_bytes(segmenter)


def test_degrees_are_refused_with_or_without_a_crs(segmenter, tmp_path):
    degrees = {"scale": (1e-7, 1e-7, 0.01), "offset": (2, 48, 0)}
    for records in ([], [geo_keys(model=2, geographic=4326)]):
        source = write_las(tmp_path / "a.las", *landscape(0), records=records, **degrees)
        assert "degrees" in refused(1, "predict", segmenter, source, "--out", tmp_path / "b.las")


@pytest.mark.parametrize(
    "options",
    [
        ("--recipe", "scannet", "--classes", "floor,wall,chair"),
        ("--recipe", "s3dis", "--set", "encoder.name=sparse-unet"),
        ("--recipe", "segment-small-eq"),
    ],
)
def test_every_recipe_takes_a_step(options, tmp_path):
    short = ("--steps", 1, "--batch", 1, "--set", "input.points=300", "--out", tmp_path)
    result = ok("finetune", "demo:rooms", "--task", "segment", *options, *short)
    assert result["synthetic"]
    assert result["loss"] > 0


def test_a_model_of_the_wrong_kind_is_refused(run, segmenter, survey, shapes):
    assert "only pre-trained" in refused(2, "evaluate", run, survey)
    assert "30 shapes, not one cloud" in refused(1, "probe", segmenter, shapes)
    assert "high vegetation" in call("evaluate", segmenter, survey).stdout


def test_classes_of_las_files_may_be_given_by_their_standard_names(survey, tmp_path):
    options = (*SEGMENT, "--classes", "ground,Building", "--steps", 0, "--out", tmp_path)
    ok("finetune", survey, *options)
    assert ok("info", tmp_path)["classes"] == [2, 6]
