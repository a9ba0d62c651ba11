import csv

import pytest
from helpers import ok


def test_files_from_other_programs_match_their_manifest(shared):
    with (shared / "formats" / "manifest.csv").open() as manifest:
        rows = [
            r for r in csv.DictReader(manifest) if r["file"][-3:] in ("ply", "off", "obj", "stl")
        ]
    assert len(rows) >= 18
    for row in rows:
        facts = ok("info", shared / "formats" / row["file"])
        assert facts["points"] == int(row["points"]), row["file"]
        assert facts.get("faces", 0) == int(row["triangles"] or 0), row["file"]
        expected = [float(row["min_x"]), float(row["max_x"])]
        assert [facts["min"][0], facts["max"][0]] == pytest.approx(expected, abs=1e-6), row["file"]


def test_modelnet_reads_as_downloaded(shared):
    folder = shared / "data" / "layouts" / "ModelNet"
    assert sum(ok("info", folder)["splits"].values()) == len(list(folder.rglob("*.off"))) > 0


def test_a_minute_of_pretraining_beats_the_control_on_modelnet10(shared, tmp_path):
    data = shared / "data" / "modelnet10"
    ok("pretrain", data, "--steps", 800, "--out", tmp_path)
    scores = ok("probe", tmp_path, data)
    assert scores["untrained"] > 75
    assert scores["accuracy"] > scores["untrained"] + 2
