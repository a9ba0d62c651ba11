"""Checkpoints whose size is right and whose bytes are not."""

import shutil
import sys

import pytest
from helpers import ROOT, model_bytes, ok, refused

sys.path.append(str(ROOT / "tests/fixtures"))
from fixture_data import write_shapes
from stored_runs import FOLDER

TAIL, HALF, HOLE = (-4096, None), (0.5, None), (0.6, 4096)


def zero(path, start, length):
    """`start` is a share of the file's size, or bytes before its end."""
    content = bytearray(path.read_bytes())
    first = int(start * len(content)) if start > 0 else len(content) + start
    last = first + length if length else len(content)
    content[first:last] = bytes(last - first)
    path.write_bytes(content)


@pytest.mark.parametrize("damage", [TAIL, HALF, HOLE, (-4, None)])
def test_a_zeroed_model_fails_its_checksum_and_is_written_again(damage, run, shapes, tmp_path):
    folder = shutil.copytree(run, tmp_path / "run")
    zero(folder / "model.safetensors", *damage)
    said = refused(1, "probe", folder, shapes)
    assert "model.safetensors is damaged" in said and "checksum" in said and "resume" in said
    ok("resume", folder)
    assert model_bytes(folder) == model_bytes(run)


@pytest.mark.parametrize("damage", [TAIL, HALF, HOLE])
def test_a_zeroed_state_is_not_resumed(damage, run, tmp_path):
    folder = shutil.copytree(run, tmp_path / "run")
    (folder / "model.safetensors").unlink()
    zero(folder / "state.safetensors", *damage)
    said = refused(1, "resume", folder)
    assert "state.safetensors is damaged" in said and "checksum" in said


@pytest.mark.parametrize("damage", [TAIL, HALF, HOLE])
@pytest.mark.parametrize("name", ["segment", "classify", "parts", "detect"])
def test_a_zeroed_model_without_checksums_is_refused(name, damage, tmp_path):
    folder = shutil.copytree(FOLDER / name, tmp_path / name)
    zero(folder / "model.safetensors", *damage)
    assert "overwritten with zeros" in refused(1, "evaluate", folder, "demo:shapes")


@pytest.mark.parametrize("damage", [TAIL, HALF])
def test_a_zeroed_state_without_checksums_is_refused(damage, tmp_path):
    write_shapes(tmp_path / "shapes")
    folder = shutil.copytree(FOLDER / "unfinished-shapes", tmp_path / "run")
    zero(folder / "state.safetensors", *damage)
    said = refused(1, "resume", folder, "--data", tmp_path / "shapes")
    assert "state.safetensors" in said and "overwritten with zeros" in said
