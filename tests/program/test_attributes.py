"""Normals and named fields as a model's input, and arrays that never reach the disk."""

import shutil
import signal

import laspy
import numpy as np
import pytest
from boxes import detect, found_in, write_boxes, yard
from helpers import CLASSIFY, call, model_bytes, ok, refused, start, wait_until, write_ply
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from scans import MSP, SEGMENT, landscape, make_las
from scipy.spatial import KDTree

import pointveil

EXACT = ("--precision", "fp32")  # bf16 may round a near tie either way
SPLITS = ("train/a", "train/b", "test/c")


def settings(**values):
    return [word for key, value in values.items() for word in ("--set", f"input.{key}={value}")]


def input_of(run):
    return ok("recipes", run / "config.yaml")["input"]


def load(run, **options):
    return pointveil.load(run, threads=1, precision="fp32", **options)


def meadow(seed, side=30):
    """Flat ground whose points are of class 2 or 3 at random, so that geometry tells nothing."""
    rng = np.random.default_rng(seed)
    xyz = rng.uniform(0, [side, side, 0.1], (4 * side**2, 3)).round(2)
    return xyz, rng.integers(2, 4, len(xyz)), rng


def write_meadow(path, xyz, codes, nir, **options):
    """LAS with the standard field nir, and an extra-bytes field of noise."""
    las = make_las(xyz, 0 * codes, point_format=8, classification=codes, nir=nir, **options)
    las.add_extra_dim(laspy.ExtraBytesParams("Deviation", "i2", scales=[0.1], offsets=[0]))
    las.Deviation = (xyz[:, 0] * 977 % 50).round(1)
    path.parent.mkdir(parents=True, exist_ok=True)
    las.write(path)
    return path


def near_infrared(codes, rng):
    return (10_000 * codes + rng.normal(0, 1500, len(codes))).astype(np.uint16)


def attributes_of(las):
    colour = np.c_[las.red, las.green, las.blue]
    return {"colour": colour, "intensity": las.intensity, "NIR": las.nir}


@pytest.fixture(scope="module")
def meadows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("meadows")
    for seed, name in enumerate(SPLITS):
        xyz, codes, rng = meadow(seed)
        nir = near_infrared(codes, rng)
        write_meadow(folder / f"{name}.laz", xyz, codes, nir, offset=(1000 * seed, 0, 0))
    return folder


def train_with_fields(meadows):
    return ("finetune", meadows, *SEGMENT, *settings(fields="NIR,deviation"), "--steps", 80)


@pytest.fixture(scope="module")
def field_run(meadows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "fields"
    ok(*train_with_fields(meadows), "--out", folder)
    return folder


def test_a_class_that_only_a_named_field_shows_is_learnt(field_run, meadows, tmp_path):
    ok("finetune", meadows, *SEGMENT, "--steps", 80, "--out", tmp_path)
    assert ok("evaluate", field_run, meadows)["accuracy"] > 97
    assert ok("evaluate", tmp_path, meadows)["accuracy"] < 55


def test_the_stored_statistics_are_those_of_the_training_split(field_run, meadows):
    tiles = [laspy.read(path) for path in meadows.glob("train/*")]
    values = np.concatenate([np.c_[las.nir, las.Deviation] for las in tiles])
    stored = input_of(field_run)
    assert stored["field_means"] == pytest.approx(values.mean(0), rel=1e-6)
    assert stored["field_deviations"] == pytest.approx(values.std(0), rel=1e-6)


def test_a_run_with_fields_resumes_exactly_and_not_on_other_values(field_run, meadows, tmp_path):
    data, run = shutil.copytree(meadows, tmp_path / "data"), tmp_path / "run"
    process = start(*train_with_fields(data), "--out", run)
    log = run / "metrics.jsonl"
    wait_until(lambda: log.exists() and log.read_text().count("\n") >= 5, process)
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 1

    las = laspy.read(data / "train/a.laz")
    las.nir = np.roll(las.nir, 1)
    las.write(data / "train/a.laz")
    assert call("resume", run).returncode != 0
    shutil.copy(meadows / "train/a.laz", data / "train/a.laz")
    ok("resume", run)
    assert model_bytes(run) == model_bytes(field_run)


def test_a_file_gives_the_same_whole_in_tiles_cut_up_as_csv_and_as_arrays(field_run, tmp_path):
    xyz, codes, rng = meadow(9, side=70)
    nir = near_infrared(codes, rng) + (40 * xyz[:, 0]).astype(np.uint16)  # the halves' means differ
    source = write_meadow(tmp_path / "whole.laz", xyz, codes, nir)

    def predicted(path, *flags):
        out = tmp_path / f"out{len(list(tmp_path.iterdir()))}{path.suffix}"
        ok("predict", field_run, path, *EXACT, *flags, "--out", out)
        return out

    whole = laspy.read(predicted(source))
    tiled = laspy.read(predicted(source, "--tile-points", 1000))
    assert np.allclose(tiled.confidence, whole.confidence, atol=1e-4)

    west = xyz[:, 0] < 31
    for name, part in (("west", west), ("east", ~west)):
        write_meadow(tmp_path / f"cut/{name}.laz", xyz[part], codes[part], nir[part])
    piece = laspy.read(predicted(tmp_path / "cut") / "west.laz")
    assert np.allclose(piece.confidence, whole.confidence[west], atol=1e-4)

    las = laspy.read(source)
    found = load(field_run).predict(las.xyz, deviation=las.Deviation, **attributes_of(las))
    assert np.array_equal(found.codes, whole.classification)
    assert np.array_equal(found.confidence, whole.confidence)

    table = np.c_[las.xyz, las.Deviation, las.nir, las.red, las.green, las.blue, las.intensity]
    header = "x,y,z,DEVIATION,Nir,red,green,blue,intensity"
    np.savetxt(tmp_path / "whole.csv", table, delimiter=",", header=header, comments="")
    rows = np.genfromtxt(predicted(tmp_path / "whole.csv"), delimiter=",", names=True)
    assert np.allclose(rows["confidence"], whole.confidence, atol=1e-3)


def test_a_missing_or_rescaled_field_gets_a_warning(field_run, meadows, survey, tmp_path):
    result = ok("predict", field_run, survey / "test/c.laz", "--out", tmp_path / "out.laz")
    assert "has no field 'nir' or field 'deviation'" in " ".join(result["warnings"])

    model, las = load(field_run), laspy.read(meadows / "test/c.laz")
    fields = attributes_of(las) | {"deviation": las.Deviation}
    with pytest.warns(UserWarning, match="field 'deviation'.*another unit"):
        model.predict(las.xyz, **fields | {"deviation": 100 * np.array(las.Deviation)})
    with pytest.raises(pointveil.UsageError, match="did you mean 'nir'"):
        model.predict(las.xyz, nirr=las.nir)

    known = np.arange(len(las.xyz)) % 2 == 0
    found = model.predict(las.xyz, **fields | {"NIR": np.where(known, las.nir, np.nan)})
    assert np.isfinite(found.confidence).all()
    assert (found.codes == las.classification)[known].mean() > 0.9


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"fields": "deviaton"}, "did you mean 'deviation'"),
        ({"fields": "nir,Classification"}, "holds the labels"),
        ({"fields": "user_data"}, "has one value"),
        ({"fields": "nir,NIR"}, "different names"),
        ({"fields": "nir", "field_means": "1,2"}, "one value for each"),
        ({"normals": "read"}, "input.normals=estimated"),
        ({"normals": "yes"}, "none, read or estimated"),
    ],
)
def test_an_unusable_input_is_refused_with_a_remedy(meadows, tmp_path, values, message):
    for command in (("finetune", meadows, *SEGMENT), ("pretrain", meadows, *MSP)):
        assert message in refused(2, *command, *settings(**values), "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_models_that_take_coordinates_alone_refuse_other_inputs(shapes, meadows, tmp_path):
    normals = (*settings(normals="estimated"), "--out", tmp_path)
    assert "unknown setting" in refused(2, "finetune", shapes, *CLASSIFY, *normals)
    said = refused(2, "pretrain", meadows, "--recipe", "umae-scenes-small", *normals)
    assert "coordinates only" in said


def test_finetuning_keeps_known_channels_and_starts_new_ones_at_zero(meadows, survey, tmp_path):
    def stem(name):
        return load_file(tmp_path / name / "model.safetensors")["encoder.stem.weight"]

    before = settings(fields="deviation,nir")
    ok("pretrain", meadows, *MSP, *before, "--steps", 3, "--out", tmp_path / "pre")
    tune = ("finetune", *SEGMENT, "--steps", 0, "--from", tmp_path / "pre")
    ok(*tune, meadows, "--out", tmp_path / "same")
    assert np.array_equal(stem("same"), stem("pre"))

    after = settings(fields="NIR", normals="estimated")
    said = call(*tune, meadows, *after, "--out", tmp_path / "other").stderr
    assert "never seen normals" in said and "knows field 'deviation', which is not used" in said
    assert np.array_equal(stem("other")[:, :20], stem("pre")[:, :20])
    assert not stem("other")[:, 20:26].any()
    assert np.array_equal(stem("other")[:, 26:], stem("pre")[:, 22:])

    assert "input.fields=none" in refused(2, *tune, survey, "--out", tmp_path / "none")
    ok(*tune, survey, *settings(fields="none"), "--out", tmp_path / "none")
    assert np.array_equal(stem("none"), stem("pre")[:, :20])


@pytest.mark.parametrize("recipe", [MSP, ("--recipe", "msp", *settings(points=300), "--batch", 1)])
def test_an_encoder_with_extra_channels_serves_every_command(meadows, shapes, tmp_path, recipe):
    run, inputs = tmp_path / "run", settings(fields="nir", normals="estimated", voxel=0.5)
    ok("pretrain", meadows, *recipe, *inputs, "--steps", 1, "--out", run)
    ok("embed", run, meadows / "test", "--per-point", "--out", tmp_path / "features.npy")
    ok("reconstruct", run, meadows / "test", "--out", tmp_path / "page.html")
    if recipe is MSP:
        assert ok("probe", run, meadows)["accuracy"] > 53  # chance is 50, give or take 0.8

    # Shapes have no attributes, so the stem loses the weights of the extra channels.
    ok("finetune", shapes, *CLASSIFY, "--from", run, "--steps", 0, "--out", tmp_path / "shapes")
    before, after = (load_file(path / "model.safetensors") for path in (run, tmp_path / "shapes"))
    (stem,) = (k for k in after if k.startswith("encoder.") and after[k].shape != before[k].shape)
    assert np.array_equal(after[stem], before[stem][:, :-8])


def write_normals(path, xyz, normals, **fields):
    return write_ply(path, xyz, **dict(zip(("nx", "ny", "nz"), normals.T, strict=True)), **fields)


def test_a_class_that_only_read_normals_show_is_learnt_with_any_sign_and_up_axis(tmp_path):
    for seed, name in enumerate(SPLITS):
        xyz, codes, rng = meadow(seed)
        normals = rng.normal(size=xyz.shape) * np.where(codes[:, None] == 2, [0, 0, 1], [1, 1, 0])
        write_normals(tmp_path / f"data/{name}.ply", xyz + 100 * seed, normals, label=codes)
    for run in ("read", "none"):
        flags = (*settings(normals=run), "--steps", 80, "--out", tmp_path / run)
        ok("finetune", tmp_path / "data", *SEGMENT, *flags)
    assert ok("evaluate", tmp_path / "read", tmp_path / "data", "--views", 3)["accuracy"] > 97
    assert ok("evaluate", tmp_path / "none", tmp_path / "data")["accuracy"] < 55

    def y_up(vectors):
        return vectors[:, [0, 2, 1]] * [1, 1, -1]

    expected = load(tmp_path / "read").predict(xyz, normals=normals)
    found = load(tmp_path / "read", up="y").predict(y_up(xyz), normals=-y_up(normals))
    assert np.array_equal(found.confidence, expected.confidence)
    with pytest.warns(UserWarning, match="has no normals"):
        load(tmp_path / "read").predict(xyz)


def test_estimated_normals_give_the_features_of_brute_force_ones(tmp_path):
    xyz = landscape(0)[0] + np.random.default_rng(0).uniform(0, 0.01, (6400, 3))  # no kNN ties
    flags = (*settings(normals="estimated"), "--steps", 5, "--out", tmp_path / "run")
    ok("pretrain", write_ply(tmp_path / "scan.ply", xyz), *MSP, *flags)

    # The same weights, as a model that reads its normals.
    with safe_open(tmp_path / "run/model.safetensors", "numpy") as file:
        metadata = file.metadata()
    metadata["config"] = metadata["config"].replace("estimated", "read")
    save_file(
        load_file(tmp_path / "run/model.safetensors"), tmp_path / "read.safetensors", metadata
    )
    reader = load(tmp_path / "read.safetensors")

    patches = xyz[KDTree(xyz).query(xyz, 16)[1]]
    normals = np.linalg.svd(patches - patches.mean(1, keepdims=True))[2][:, 2]
    estimated = load(tmp_path / "run").embed(xyz)

    def error(normals):
        return np.median(abs(reader.embed(xyz, normals=normals) - estimated).max(1))

    assert error(normals) < 1e-4
    assert error(normals[::-1]) > 1e-2


def test_a_detector_tells_classes_apart_by_a_field_alone(tmp_path):
    def write_crates(path, seed):
        """The classes are "dry" and "wet" at random, whatever a box's shape."""
        xyz, owners, boxes, _ = yard(seed)
        wet = np.random.default_rng(seed + 500).integers(0, 2, len(boxes))
        moisture = np.where(owners < 0, 0.5, wet[owners])
        write_boxes(path.with_suffix(".txt"), boxes, [("dry", "wet")[i] for i in wet])
        write_ply(path, xyz, moisture=moisture)
        return xyz, moisture

    for seed in range(40):
        split = "train" if seed < 24 else "test"
        xyz, moisture = write_crates(tmp_path / f"data/{split}/{seed}.ply", seed)
    scores = {}
    for fields in ("moisture", "none"):
        flags = (*settings(fields=fields, normals="estimated"), "--steps", 1000, "--batch", 4)
        ok(
            "finetune",
            tmp_path / "data",
            *detect("centerpoint"),
            *flags,
            "--out",
            tmp_path / fields,
        )
        scores[fields] = ok("evaluate", tmp_path / fields, tmp_path / "data")
    assert scores["moisture"]["ap_bev"] > 80
    assert scores["none"]["ap_bev"] < 60

    out = tmp_path / "boxes.json"
    ok("predict", tmp_path / "moisture", tmp_path / "data/test/39.ply", *EXACT, "--out", out)
    found = load(tmp_path / "moisture").predict(xyz, moisture=moisture)
    assert len(found.boxes) and np.allclose(found.boxes, found_in(out)[0], atol=1e-3)


def test_arrays_need_no_writable_cache(field_run, meadows, detector, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    nowhere = {"POINTVEIL_CACHE": str(tmp_path / "file/cache")}
    source = meadows / "test/c.laz"
    said = refused(1, "predict", field_run, source, "--out", tmp_path / "out.laz", env=nowhere)
    assert "cannot write the cache" in said

    monkeypatch.setenv("POINTVEIL_CACHE", nowhere["POINTVEIL_CACHE"])
    model, las = load(field_run), laspy.read(source)
    fields = attributes_of(las) | {"deviation": las.Deviation}
    assert (model.predict(las.xyz, **fields).codes == las.classification).mean() > 0.97
    assert np.isfinite(model.embed(las.xyz, **fields)).all()
    assert len(load(detector).predict(yard(100)[0]).boxes) == 3


def write_species(folder, names, with_species=True):
    """Its classification tells the species apart, with other codes. `nir` is noise."""
    for seed, name in enumerate(names):
        rng = np.random.default_rng(seed)
        xyz = rng.uniform(0, [20, 20, 0.1], (1600, 3))
        codes = rng.integers(2, 4, len(xyz))
        fields = {"classification": codes, "nir": rng.normal(300, 100, len(xyz))}
        fields |= {"species": 5 - codes} if with_species else {}
        write_ply(folder / f"{name}.ply", xyz, **fields)
    return folder


def test_an_input_field_never_stands_in_for_missing_labels(tmp_path):
    data, run = write_species(tmp_path / "data", SPLITS), tmp_path / "run"
    options = ("--label-field", "species", *settings(fields="classification"), "--steps", 2)
    ok("finetune", data, *SEGMENT, *options, "--out", run)
    new = write_species(tmp_path / "new", ["d"], with_species=False)
    assert "no point whose ground truth" in refused(1, "evaluate", run, new)
    assert ok("predict", run, new, "--out", tmp_path / "out")["changed"] == 1600


def test_a_stored_recipe_measures_other_fields_anew(tmp_path):
    data = write_species(tmp_path / "data", SPLITS)
    command = ("finetune", data, "--label-field", "species", "--steps", 0)
    ok(*command, *SEGMENT, *settings(fields="nir"), "--out", tmp_path / "a")
    again = (*command, "--task", "segment", "--recipe", tmp_path / "a/config.yaml")
    ok(*again, *settings(fields="classification"), "--out", tmp_path / "b")
    assert input_of(tmp_path / "a")["field_means"] == [pytest.approx(300, abs=10)]
    assert input_of(tmp_path / "b")["field_means"] == [pytest.approx(2.5, abs=0.05)]
    ok(*again, *settings(fields="none"), "--out", tmp_path / "c")


def test_a_detector_may_take_the_classification_as_input(tmp_path):
    for seed in range(3):
        xyz, owners, boxes, names = yard(seed)
        cloud = write_ply(tmp_path / f"data/{seed}.ply", xyz, classification=1 + (owners < 0))
        write_boxes(cloud.with_suffix(".txt"), boxes, names)
    options = (*detect("centerpoint"), *settings(fields="classification"), "--steps", 2)
    ok("finetune", tmp_path / "data", *options, "--out", tmp_path / "run")
    assert 1 < input_of(tmp_path / "run")["field_means"][0] < 2
