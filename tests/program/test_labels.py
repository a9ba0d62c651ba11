"""Which codes are classes, how they are merged, and what counts as ground truth."""

import json
import shutil
import unicodedata

import laspy
import numpy as np
import pytest
from helpers import CLASSIFY, call, ok, refused, tool, write_ply
from plyfile import PlyData
from scans import SEGMENT, landscape, write_las

import pointveil


def recoded(codes, **targets):
    """Gives ground, tree and roof other codes."""
    old = {"ground": 2, "tree": 5, "roof": 6}
    return np.select([codes == old[name] for name in targets], list(targets.values()), codes)


def begin(data, run, *options):
    """The notes of a fine-tuning, and the classes of its model."""
    result = call("finetune", data, *SEGMENT, "--steps", 0, "--no-hold-out", "--out", run, *options)
    assert result.returncode == 0, result.stderr
    return result.stderr, pointveil.load(run).classes


def forest(seed):
    """A landscape with ground below its trees too."""
    xyz, codes = landscape(seed)
    below = xyz[codes == 5][::2] * [1, 1, 0]
    below[:, 2] = 0.05 * below[:, 0]
    return np.r_[xyz, below], np.r_[codes, np.full(len(below), 2)]


def test_finetune_lists_what_it_learns_and_what_it_leaves_out(tmp_path):
    xyz, codes = landscape(0)
    codes[:90] = np.repeat([1, 7, 9], [20, 30, 40])
    notes, _ = begin(
        write_las(tmp_path / "a.laz", xyz, codes), tmp_path / "run", "--classes", "2,5,6"
    )
    for code, name in ((2, "ground"), (5, "high vegetation"), (6, "building")):
        assert f"{code} {name}: {(codes == code).sum()}" in notes
    assert "1 (unlabelled): 20, 7 (noise): 30, 9 (not in --classes): 40" in notes


@pytest.mark.parametrize(
    ("targets", "learn", "leave", "names"),
    [
        ({"tree": 1}, "1,2,6", "2,6", {1: "1", 2: "ground", 6: "building"}),
        ({"ground": 0, "tree": 2, "roof": 3}, "0,2,3", "2,3", {0: "0", 2: "2", 3: "3"}),
        ({"ground": 1, "tree": 2, "roof": 3}, "1,2,3", "2,3", {1: "1", 2: "2", 3: "3"}),
    ],
)
def test_0_or_1_as_a_class_is_refused_with_both_ways_to_say(targets, learn, leave, names, tmp_path):
    xyz, codes = forest(0)
    path = write_las(tmp_path / "a.laz", xyz, recoded(codes, **targets))
    message = refused(2, "finetune", path, *SEGMENT, "--out", tmp_path / "run")
    assert f"--classes {learn} learns" in message and f"--classes {leave} leaves" in message
    assert begin(path, tmp_path / "run", "--classes", learn)[1] == names


@pytest.mark.parametrize("labelled", ["patches", "scattered", "a few"])
def test_a_blank_around_labels_is_no_class(labelled, tmp_path):
    xyz, codes = forest(0)
    draws = np.random.default_rng(0).random(len(xyz))
    kept = {
        "patches": (xyz[:, :2] // 10).sum(1) % 2 == 0,
        "scattered": draws < 0.3,
        "a few": draws < 0.01,
    }[labelled]
    path = write_las(tmp_path / "a.laz", xyz, np.where(kept, codes, 1))
    assert list(begin(path, tmp_path / "run")[1]) == [2, 5, 6]


@pytest.mark.parametrize(("point_format", "classes"), [(3, [2, 5, 6]), (7, [2, 5, 6, 8])])
def test_overlap_and_key_points_are_no_classes(segmenter, point_format, classes, tmp_path):
    xyz, codes = landscape(0)
    codes[::3], codes[1::30] = 12, 8
    path = write_las(tmp_path / "a.laz", xyz, codes, point_format)
    assert list(begin(path, tmp_path / "run")[1]) == classes
    assert list(begin(path, tmp_path / "named", "--classes", "2,8,12")[1]) == [2, 8, 12]
    ok("predict", segmenter, path, "--out", tmp_path / "b.laz")
    out = laspy.read(tmp_path / "b.laz")
    assert np.array_equal(out.confidence > 0, (codes != 8) | (8 not in classes))


def test_a_map_in_training_equals_recoded_files_and_is_remembered(tmp_path):
    xyz, codes = landscape(0)
    split = np.where(codes == 5, 3 + np.arange(len(codes)) % 3, codes)
    scores = []
    for name, labels, options in (("a", codes, ()), ("b", split, ("--map", "3,4=5"))):
        path = write_ply(tmp_path / f"{name}.ply", xyz, label=labels)
        ok("finetune", path, *SEGMENT, "--steps", 20, "--out", tmp_path / name, *options)
        scores.append(ok("evaluate", tmp_path / name, path)["confusion"])
    assert scores[0] == scores[1]


def test_a_map_merges_the_scores_and_the_output(segmenter, tmp_path):
    xyz, codes = landscape(9)
    codes[:10] = 9
    path = write_las(tmp_path / "a.laz", xyz, codes)
    (a, b, c), (d, e, f), (g, h, i) = ok("evaluate", segmenter, path)["confusion"]
    merged = ok("evaluate", segmenter, path, "--map", "5=6")
    assert merged["confusion"] == [[a, b + c], [d + g, e + f + h + i]]

    ok("predict", segmenter, path, "--out", tmp_path / "plain.laz")
    ok(
        "predict",
        segmenter,
        path,
        "--out",
        tmp_path / "mapped.laz",
        "--map",
        "5,6=20",
        "--map",
        "2=5,9=21",
    )
    plain, mapped = (laspy.read(tmp_path / name) for name in ("plain.laz", "mapped.laz"))
    expected = [{2: 5, 5: 20, 6: 20, 9: 21}[code] for code in plain.classification]
    assert np.array_equal(mapped.classification, expected)
    assert np.array_equal(mapped.original_class, codes)
    assert (mapped.confidence >= plain.confidence).all() and (
        mapped.confidence > plain.confidence
    ).any()

    model = pointveil.load(segmenter, map={5: 20, 6: 20, 2: 5, 9: 21})
    fields = {"colour": np.c_[plain.red, plain.green, plain.blue], "intensity": plain.intensity}
    assert list(model.classes) == [5, 20]
    assert np.array_equal(model.predict(plain.xyz, classification=codes, **fields).codes, expected)
    assert pointveil.evaluate(segmenter, path, map={5: 6})["confusion"] == merged["confusion"]


def test_a_map_is_refused_where_it_would_be_ignored(shapes, classifier, tmp_path):
    assert "classes.txt" in refused(2, "evaluate", classifier, shapes, "--map", "0=1")
    assert "classes.txt" in refused(
        2, "finetune", shapes, *CLASSIFY, "--map", "0=1", "--out", tmp_path
    )
    assert "3,4=5" in refused(2, "info", shapes, "--map", "3,4")


def test_each_folder_may_have_codes_of_its_own(segmenter, tmp_path):
    xyz, codes = forest(0)
    data = tmp_path / "data"
    write_las(data / "fr/a.laz", xyz, np.where(codes == 5, 4 + np.arange(len(codes)) % 2, codes))
    (data / "classes.txt").write_text(
        "2 ground\n4 high vegetation\n5 high vegetation\n6 building\n"
    )
    write_las(data / "nl/west/b.laz", xyz + 900, recoded(codes, tree=1, roof=5))
    (data / "nl/classes.txt").write_text("1 High vegetation\n5 building\n")

    notes, classes = begin(data, tmp_path / "run")
    assert classes == {2: "ground", 4: "high vegetation", 6: "building"}
    assert f"4 high vegetation: {2 * (codes == 5).sum()}" in notes
    rows = ok("evaluate", segmenter, data)["per_class"]
    assert [row["points"] for row in rows] == [2 * (codes == code).sum() for code in (2, 5, 6)]


def test_a_merge_by_names_is_remembered_and_scores_alike_from_any_folder(segmenter, tmp_path):
    xyz, codes = landscape(0)
    tile = write_las(tmp_path / "data/test/a.laz", xyz, codes)
    shutil.copytree(tile.parent, tmp_path / "data/train")
    names = "2 - ground\n5\u00a0raised\n6 raised\n"
    (tmp_path / "data/classes.txt").write_text(names)
    assert begin(tmp_path / "data", tmp_path / "run")[1] == {2: "ground", 5: "raised"}
    assert ok("evaluate", tmp_path / "run", tile)["scored"] == len(xyz)

    merged = ok("evaluate", segmenter, tile, "--map", "6=5")["confusion"]
    (tmp_path / "data/classes.txt").rename(tile.parent / "classes.txt")
    for path in (tmp_path / "data", tile):
        assert ok("evaluate", segmenter, path)["confusion"] == merged


def test_an_output_has_the_models_codes_and_so_have_its_corrections(segmenter, tmp_path):
    xyz, codes = landscape(0)
    source = write_las(tmp_path / "a.laz", xyz, recoded(codes, ground=6, roof=2))
    (tmp_path / "classes.txt").write_text("6 ground\n2 building\n")
    before = ok("evaluate", segmenter, source)["confusion"]
    ok("predict", segmenter, source, "--out", tmp_path / "b.laz", "--keep", "ground")
    las = laspy.read(tmp_path / "b.laz")
    assert set(np.array(las.classification)[codes == 2]) == {2}
    assert (las.classification != codes).any()
    las.classification = codes
    las.write(tmp_path / "b.laz")
    assert ok("evaluate", segmenter, tmp_path / "b.laz")["confusion"] == before


def test_each_field_of_labels_has_its_own_ground_truth(segmenter, tmp_path):
    xyz, codes = landscape(0)
    a = write_ply(tmp_path / "a.ply", xyz, label=codes, other=codes[::-1])
    b, c = tmp_path / "b.ply", tmp_path / "c.ply"
    ok("predict", segmenter, a, "--out", b)
    ok("predict", segmenter, b, "--out", c, "--label-field", "other")
    for field in ("label", "other"):
        scores = [ok("evaluate", segmenter, path, "--label-field", field) for path in (a, b, c)]
        assert scores[0]["confusion"] == scores[1]["confusion"] == scores[2]["confusion"]


def test_an_output_beside_a_labels_file_changes_no_score(segmenter, tmp_path):
    xyz, codes = landscape(0)
    source = write_ply(tmp_path / "a.ply", xyz)
    np.savetxt(tmp_path / "a.labels", codes, "%d")
    before = ok("evaluate", segmenter, tmp_path)["miou"]
    ok("predict", segmenter, source, "--out", tmp_path / "a.pcd")
    assert ok("evaluate", segmenter, tmp_path)["miou"] == before


def test_the_mean_is_over_the_classes_that_the_data_has(segmenter, tmp_path):
    xyz, codes = landscape(9)
    path = write_ply(tmp_path / "a.ply", xyz, label=recoded(codes, tree=6))
    scores = ok("evaluate", segmenter, path)
    ground, tree, roof = scores["per_class"]
    assert tree["iou"] is None
    assert scores["miou"] == pytest.approx((ground["iou"] + roof["iou"]) / 2)
    predicted = sum(row[1] for row in scores["confusion"])
    assert scores["absent_classes"] == [
        {"absent_class": "high vegetation", "code": 5, "predicted": predicted}
    ]
    assert predicted > 0


@pytest.mark.parametrize("suffix", [".laz", ".ply", ".pcd", ".csv"])
def test_an_output_beside_its_input_changes_no_score(segmenter, survey, suffix, tmp_path):
    data = shutil.copytree(survey / "test", tmp_path / "data")
    before = ok("evaluate", segmenter, data)
    counts = begin(data, tmp_path / "a")[0].split("Learning")[1]
    ok("predict", segmenter, data / "c.laz", "--out", data / f"out{suffix}")
    ok("predict", segmenter, data / f"out{suffix}", "--out", data / f"again{suffix}")
    for path in (data, data / f"out{suffix}", data / f"again{suffix}"):
        assert ok("evaluate", segmenter, path)["confusion"] == before["confusion"]
    assert begin(data, tmp_path / "b")[0].split("Learning")[1] == counts


@pytest.mark.parametrize("suffix", [".laz", ".ply", ".csv"])
def test_only_corrections_are_ground_truth_in_an_output(segmenter, suffix, tmp_path):
    source, out = write_ply(tmp_path / "a.ply", landscape(3)[0]), tmp_path / f"out{suffix}"
    ok("predict", segmenter, source, "--out", out)
    assert "ground truth" in refused(1, "evaluate", segmenter, out)
    refused(2, "finetune", out, *SEGMENT, "--out", tmp_path / "run")

    def correct(labels):
        labels[:70] = np.where(labels[:70] == 2, 6, 2)
        return labels

    if suffix == ".laz":
        las = laspy.read(out)
        las.classification = correct(np.array(las.classification))
        las.write(out)
    elif suffix == ".ply":
        ply = PlyData.read(out, mmap=False)
        correct(ply["vertex"]["label"])
        ply.write(out)
    else:
        rows = np.genfromtxt(out, delimiter=",", names=True)
        correct(rows["label"])
        np.savetxt(out, rows, "%.2f", ";", header=";".join(rows.dtype.names), comments="")
    scores = ok("evaluate", segmenter, out)
    assert (scores["scored"], scores["accuracy"]) == (70, 0)
    ok("predict", segmenter, out, "--out", tmp_path / f"again{suffix}")
    assert ok("evaluate", segmenter, tmp_path / f"again{suffix}")["scored"] == 70


def test_outputs_without_the_models_own_field_are_no_ground_truth(segmenter, tmp_path):
    xyz, codes = landscape(3)
    plain = ok("evaluate", segmenter, write_ply(tmp_path / "a.ply", xyz, label=codes))
    ones = np.ones(len(xyz))
    earlier = write_ply(
        tmp_path / "b.ply", xyz, label=2 * ones, confidence=ones, original_class=codes
    )
    own_confidence = write_ply(tmp_path / "c.ply", xyz, confidence=ones, label=codes)
    for path in (earlier, own_confidence):
        assert ok("evaluate", segmenter, path)["confusion"] == plain["confusion"]

    ok("predict", segmenter, write_ply(tmp_path / "d.ply", xyz), "--out", tmp_path / "d.npy")
    columns = ("--columns", "x,y,z,_,label")
    assert "ground truth" in refused(1, "evaluate", segmenter, tmp_path / "d.npy", *columns)


def test_predicted_parts_are_no_ground_truth(part_labeller, tmp_path):
    source = write_ply(tmp_path / "a.ply", tool(0, np.random.default_rng(5))[0])
    ok("predict", part_labeller, source, "--out", tmp_path / "data/mace/a.ply")
    assert "no labelled shape" in refused(1, "evaluate", part_labeller, tmp_path / "data")


def test_trained_on_counts_only_the_labels_that_were_used(shapes, tmp_path):
    data = tmp_path / "shapes"
    data.mkdir()
    for kind in ("points", "labels"):
        shutil.copy(shapes / f"train_{kind}.npy", data / f"all_{kind}.npy")
    few = ("--labels", "2/class", "--steps", 1)
    ok("finetune", data, *CLASSIFY, *few, "--out", tmp_path / "a")
    scores = ok("evaluate", tmp_path / "a", data)
    assert scores["not_scored"] == {"trained on": 6, "beyond --labels": 24 - scores["scored"]}
    ok("finetune", data, *CLASSIFY, *few, "--no-hold-out", "--out", tmp_path / "b")
    assert "trained on 6 of the 30" in str(ok("evaluate", tmp_path / "b", data)["warnings"])

    scan = write_las(tmp_path / "a.laz", *landscape(0))
    ok("finetune", scan, *SEGMENT, *few, "--out", tmp_path / "c")
    assert ok("evaluate", tmp_path / "c", scan)["not_scored"]["trained on"] == 6


def test_the_report_keeps_the_scores_of_each_data_set(segmenter, survey, tmp_path):
    run = shutil.copytree(segmenter, tmp_path / "run", ignore=shutil.ignore_patterns("scores.json"))
    namesakes = [write_las(tmp_path / f"{seed}/a.laz", *landscape(seed)) for seed in (5, 6)]
    scores = [ok("evaluate", run, data)["miou"] for data in (survey, *namesakes, namesakes[0])]
    page = (run / "report.html").read_text()
    assert len(set(scores)) == 3
    assert [page.count(f'"miou":{json.dumps(score)}') for score in scores] == [1, 1, 1, 1]


def test_composed_and_decomposed_names_are_one_class(tmp_path):
    rng = np.random.default_rng(0)
    for split, form in (("train", "NFC"), ("train", "NFD"), ("test", "NFD")):
        for name in ("écrou", "vis"):
            folder = tmp_path / "data" / split / unicodedata.normalize(form, name)
            write_ply(folder / f"{form}.ply", rng.normal(size=(99, 3)))
    ok("finetune", tmp_path / "data", *CLASSIFY, "--steps", 1, "--out", tmp_path / "run")
    rows = ok("evaluate", tmp_path / "run", tmp_path / "data")["per_class"]
    assert [row["shapes"] for row in rows] == [1, 1]
