"""`predict` treats a folder in the same way, whichever task writes a file for each input."""

import json
import shutil

import numpy as np
import pytest
from boxes import yard
from helpers import call, ok, tool, write_ply
from scans import landscape

CLOUDS = {
    "segmenter": lambda seed: landscape(seed, side=20)[0] + [1000 * seed, 0, 0],
    "detector": lambda seed: yard(seed)[0],
    "part_labeller": lambda seed: tool(0, np.random.default_rng(seed))[0],
}


@pytest.fixture(params=CLOUDS)
def predict(request, tmp_path):
    """Runs `predict` from in/ to out/, and gives its status and its result."""
    for seed, name in enumerate(("a", "b", "sub/c")):
        write_ply(tmp_path / f"in/{name}.ply", CLOUDS[request.param](seed))
    run = request.getfixturevalue(request.param)

    def command(*flags):
        done = call("predict", run, tmp_path / "in", "--out", tmp_path / "out", "--json", *flags)
        return done.returncode, json.loads(done.stdout)

    return command


def counts(status, result):
    return status, result["files"], result["skipped"], len(result["failures"])


def test_a_repeated_job_writes_only_what_is_missing(predict, tmp_path):
    assert counts(*predict()) == (0, 3, 0, 0)
    output = next((tmp_path / "out").glob("a.*"))
    first = output.read_bytes()
    output.unlink()
    assert counts(*predict()) == (0, 1, 2, 0)
    assert output.read_bytes() == first


def test_an_output_of_another_input_is_neither_skipped_nor_replaced(predict, tmp_path):
    predict()
    output = next((tmp_path / "out").glob("a.*"))
    first = output.read_bytes()
    shutil.copy(tmp_path / "in/b.ply", tmp_path / "in/a.ply")
    assert counts(*predict("--skip-bad")) == (1, 0, 2, 1)
    assert output.read_bytes() == first
    assert counts(*predict("--overwrite")) == (0, 3, 0, 0)


def test_an_unreadable_input_does_not_stop_the_others(predict, tmp_path):
    (tmp_path / "in/a.ply").write_text("ply\n")
    assert counts(*predict()) == (1, 2, 0, 1)
    status, result = predict("--skip-bad")
    assert counts(status, result) == (0, 0, 2, 0)
    assert "a.ply" in result["bad_files"][0]


def test_an_unwritable_output_does_not_stop_the_others(predict, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/sub").write_text("a file where a folder is needed")
    status, result = predict("--skip-bad")
    assert counts(status, result) == (1, 2, 0, 1)
    assert "sub" in result["failures"][0]


def test_an_array_of_shapes_is_resumed_shape_by_shape(part_labeller, tmp_path):
    rng = np.random.default_rng(0)
    np.save(tmp_path / "tools.npy", [tool(kind, rng)[0] for kind in (0, 1, 0)])
    command = ("predict", part_labeller, tmp_path / "tools.npy", "--out", tmp_path / "out")
    assert ok(*command)["files"] == 3
    (tmp_path / "out/1.ply").unlink()
    again = ok(*command)
    assert (again["skipped"], [row["class"] for row in again["per_file"]]) == (2, ["plunger"])
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["0.ply", "1.ply", "2.ply"]
