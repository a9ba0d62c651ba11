"""What `info` finds in a folder, and the cache."""

import os
import shutil

import numpy as np
import pytest
from helpers import TINY, call, model_bytes, ok, refused, start, wait_until
from scans import MSP, geo_keys, landscape, write_las

LONG_AGO = (10**9, 10**9)


def test_info_says_what_looks_wrong_with_scans(survey, tmp_path):
    clean = ok("info", survey)
    assert (clean["layout"], clean["splits"]) == ("plain", {"train": 2, "test": 1})
    assert (clean["points"], clean["crs"], clean["warnings"]) == (3 * 6400, [], [])
    assert 0.7 < clean["spacing"] < 1.3  # 8 of 4 points a square metre are within 0.8 m
    assert {"intensity", "red"} <= set(clean["fields"])
    ground = next(row for row in clean["classes"] if row["code"] == 2)
    assert ground["test"] == (landscape(2)[1] == 2).sum()

    data = shutil.copytree(survey, tmp_path / "data")
    shutil.copy(data / "train/a.laz", data / "test/copy.laz")
    xyz, codes = landscape(4)
    write_las(data / "train/centimetres.laz", xyz, codes, scale=1)
    write_las(
        data / "test/d.laz",
        xyz,
        np.where(codes == 6, 17, codes),
        records=[geo_keys(projected=2154)],
    )
    facts = ok("info", data)
    assert "EPSG:2154" in facts["crs"][0]
    for cause, name in (
        ("units may be mixed", "centimetres"),
        ("duplicates", "copy"),
        ("only outside", "17"),
    ):
        assert any(cause in text and name in text for text in facts["warnings"]), cause


def write_clouds(folder, count):
    rng = np.random.default_rng(0)
    folder.mkdir(parents=True)
    for number in range(count):
        np.savetxt(folder / f"{number}.xyz", rng.normal(size=(1000, 3)), "%9.5f")
        os.utime(folder / f"{number}.xyz", LONG_AGO)
    return folder


def test_info_says_what_looks_wrong_with_shapes(tmp_path):
    bolts = write_clouds(tmp_path / "train/bolt", 4)
    assert ok("info", tmp_path)["warnings"] == []
    np.savetxt(bolts / "mm.xyz", np.loadtxt(bolts / "0.xyz") * 1000)
    write_clouds(tmp_path / "test/nut", 1)
    units, classes, copies = ok("info", tmp_path)["warnings"]
    assert "mm.xyz" in units
    assert classes.endswith(": nut.")
    assert "bolt/0.xyz" in copies


def entries(cache):
    return {path: path.stat() for path in cache.rglob("*") if path.is_file()}


@pytest.mark.parametrize("kind", ["shapes", "scenes"])
def test_the_cache_is_reused_until_a_file_changes_or_it_is_damaged(kind, tmp_path):
    data, cache = write_clouds(tmp_path / "data", 3), tmp_path / "cache"
    runs = iter(range(99))

    def train(**env):
        out = tmp_path / f"run{next(runs)}"
        recipe = TINY if kind == "shapes" else MSP
        ok(
            "pretrain",
            data,
            *recipe,
            "--steps",
            2,
            "--out",
            out,
            env={"POINTVEIL_CACHE": str(cache)} | env,
        )
        return model_bytes(out), {path: facts.st_ino for path, facts in entries(cache).items()}

    first = train()
    assert (len(first[1]), len(list(data.iterdir()))) == (3, 3)
    assert train() == first

    with next(iter(first[1])).open("r+b") as entry:
        entry.write(bytes(4096))
    assert train()[0] == first[0]

    changed = data / "1.xyz"  # with its size and its time as they were
    changed.write_text(changed.read_text().replace("7", "1"))
    os.utime(changed, LONG_AGO)
    second = train()
    assert second[0] != first[0]
    assert second[1].keys() == first[1].keys()
    shutil.rmtree(cache)
    assert train(POINTVEIL_CACHE_GB="0") == (second[0], {})


def test_the_cache_stays_under_its_cap_and_drops_the_oldest(run, tmp_path):
    cache = tmp_path / "cache"
    env = {"POINTVEIL_CACHE": str(cache), "POINTVEIL_CACHE_GB": "0.00005"}  # for four shapes
    seen = []
    for name, count in (("a", 10), ("b", 4)):
        folder = write_clouds(tmp_path / name, count)
        assert ok("embed", run, folder, "--out", tmp_path / f"{name}.npy", env=env)["rows"] == count
        seen.append(entries(cache))
        assert 40_000 < sum(facts.st_size for facts in seen[-1].values()) <= 50_000
    assert not seen[0].keys() & seen[1].keys()
    assert np.allclose(np.load(tmp_path / "a.npy")[:4], np.load(tmp_path / "b.npy"), atol=0.05)


def test_training_goes_on_if_the_cache_is_emptied(tmp_path):
    data, cache = write_clouds(tmp_path / "data", 3), tmp_path / "cache"
    np.save(data / "stack.npy", np.random.default_rng(0).normal(size=(5, 100, 3)))
    os.utime(data / "stack.npy", LONG_AGO)
    command = ("pretrain", data, *TINY, "--steps", 150, "--out")
    ok(*command, tmp_path / "calm")
    process = start(*command, tmp_path / "run", env={"POINTVEIL_CACHE": str(cache)})
    wait_until((tmp_path / "run/config.yaml").exists, process)
    for path in entries(cache):
        path.unlink()
    assert process.wait() == 0, process.stderr.read()
    assert model_bytes(tmp_path / "run") == model_bytes(tmp_path / "calm")


def test_a_cache_that_cannot_be_written_is_not_a_bad_file(survey, tmp_path):
    (tmp_path / "file").touch()
    env = {"POINTVEIL_CACHE": str(tmp_path / "file")}
    assert "POINTVEIL_CACHE moves it" in refused(1, "info", survey, "--skip-bad", env=env)


def test_long_reading_begins_with_an_estimate(tmp_path):
    with (tmp_path / "large.pcd").open("w") as file:
        file.truncate(10**9)
    first = call("pretrain", tmp_path, *MSP, "--out", tmp_path / "run").stderr.splitlines()[0]
    assert "takes roughly" in first
    assert "3.5 GB in" in first


TABLES = {
    "surveys.tsv": "site\tpoints\tdensity\tnotes\n"
    + "".join(f"s{n}\t{n}000\t2.{n}\t1 unclassified; 2 ground; 7 and 18 noise\n" for n in range(9)),
    "flight.txt": "".join(f"10:00:0{n} INFO read {n} of 9 lines in 0.{n} s\n" for n in range(9)),
    "events.txt": "2024 05 17 the scanner was started by hand\n" * 9,
    "history.csv": "epoch,loss,accuracy\n" + "".join(f"{n},0.{n},9{n}.5\n" for n in range(9)),
    "gps.csv": "time,lat,lon,alt\n" + "".join(f"{n},52.{n},4.{n},1{n}\n" for n in range(9)),
    "photos.csv": "image,x,y,z,omega,phi,kappa\n" + "a.jpg,1.5,2,3,0.1,0.2,0.3\n" * 9,
    "tiles.asc": "".join(f"tile{n}.laz {n}000 2.5 1.{n}\n" for n in range(9)),
}


@pytest.mark.parametrize("kind", ["laz", "csv", "txt"])
def test_tables_and_logs_among_clouds_are_passed_over(kind, tmp_path):
    xyz, codes = landscape(1, side=10)
    if kind == "laz":
        write_las(tmp_path / "a.laz", xyz, codes)
    else:
        np.savetxt(tmp_path / f"a.{kind}", xyz, delimiter=",")
    np.savetxt(tmp_path / "b.tsv", xyz + 20, delimiter="\t", header="x\ty\tz", comments="")
    for name, text in TABLES.items():
        (tmp_path / name).write_text(text)
    assert ok("info", tmp_path)["splits"] == {"all": 2}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a_boxes.txt", "1 1 .5 1.6 .5 .9 90 sofa\n", "its yaw is 90"),
        ("a.txt", "1 1 .5 1.6 .5 .9 0 sofa\n1 1 .5 0 .5 .9 0 sofa\n", "sizes must be above 0"),
        ("labels/a.txt", "1 1 .5 1.6 .5 .9 sofa\n", "it has 7 values"),
        ("labels/a.csv", "1,1,.5,1.6,.5,.9,180,3\n", "its yaw is 180"),
        ("boxes/a.txt", "nothing here\n", "it has no row of"),
    ],
)
def test_a_damaged_file_of_boxes_still_makes_a_scene_and_is_named(name, text, cause, tmp_path):
    data = tmp_path / "data"
    (data / name).parent.mkdir(parents=True)
    (data / name).write_text(text)
    np.savetxt(data / "a.xyz", landscape(1, side=10)[0])
    out = ("--out", tmp_path / "run")
    assert cause in refused(1, "finetune", data, "--task", "detect", *out)
    facts = ok("info", data)
    assert (facts["kind"], facts["splits"]) == ("scenes", {"all": 1})
    assert cause in facts["warnings"][0]
    told = call("pretrain", data, "--steps", 1, "--batch", 1, *out).stderr
    assert cause in told
    assert "for scenes" in told


def test_a_class_named_boxes_holds_clouds(tmp_path):
    for name in ("boxes", "chairs"):
        (tmp_path / name).mkdir()
        np.savetxt(tmp_path / name / "1.txt", np.random.default_rng(0).normal(size=(200, 3)))
    facts = ok("info", tmp_path)
    assert (facts["kind"], facts["splits"]) == ("shapes", {"all": 2})
