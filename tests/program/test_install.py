import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import BUILD, CACHE, ROOT, TOOLS, ok
from scans import landscape, write_las


def run(*command, cwd):
    env = os.environ | {"POINTVEIL_CACHE": CACHE.name, "PATH": f"{TOOLS}:{os.environ['PATH']}"}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", folder, cwd=folder)
    return folder


def build_example(name, prefix, folder, *options):
    options += ("-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix};{TOOLS.parent}")
    run("cmake", "-S", ROOT / "examples" / name, "-B", "build", *options, cwd=folder)
    run("cmake", "--build", "build", "--parallel", 1, cwd=folder)


def assert_sound_search_paths(folder):
    """Returns the names of the programs and libraries that were checked."""
    names = set()
    for path in folder.rglob("*"):
        if "CMakeFiles" in path.parts or not path.is_file():
            continue
        with path.open("rb") as file:
            if file.read(4) != b"\x7fELF":
                continue
        names.add(path.name)
        dynamic = run("readelf", "--dynamic", path, cwd=folder)
        for entries in re.findall(r"\((?:RUNPATH|RPATH)\).*\[(.*)\]", dynamic):
            for entry in entries.split(":"):
                place = Path(entry.replace("$ORIGIN", str(path.parent)))
                assert place.is_absolute() and place.is_dir(), (path, entries)
    return names


def test_libraries_are_sought_only_in_absolute_folders_that_exist(prefix):
    expected = {"pointveil", "libpointveil.so", "decode-laz", "decode-e57", "decode-hdf5"}
    assert expected <= assert_sound_search_paths(BUILD)
    assert expected <= assert_sound_search_paths(prefix)


def test_libraries_in_the_working_folder_are_not_loaded(prefix, tmp_path):
    """The loader would stop at these, as they are not libraries."""
    for name in ("libz.so.1", "libstdc++.so.6", "liblazperf.so", "libtorch.so"):
        (tmp_path / name).write_text("not a library")
    write_las(tmp_path / "a.laz", *landscape(0, side=5))
    assert ok("info", "a.laz", cwd=tmp_path)["points"] == 100
    run(prefix / "bin/pointveil", "info", "a.laz", cwd=tmp_path)
    run("python", "-c", "import pointveil; pointveil.info('a.laz')", cwd=tmp_path)


def test_an_installed_program_uses_its_own_decoders_and_a_copy_those_of_the_build(prefix, tmp_path):
    write_las(tmp_path / "a.laz", *landscape(0, side=5))
    run(shutil.copy(BUILD / "pointveil", tmp_path), "info", "a.laz", cwd=tmp_path)

    moved = shutil.copytree(prefix, tmp_path / "moved", symlinks=True)
    decoder = moved / "libexec/pointveil/decode-laz"
    real = decoder.rename(decoder.with_name("real"))
    decoder.write_text(f'#!/bin/sh\ntouch used\nexec "{real}" "$@"\n')
    decoder.chmod(0o755)
    assert (prefix / "libexec/pointveil/airborne.safetensors").is_file()
    (moved / "libexec/pointveil/airborne.safetensors").write_text("damaged")
    with pytest.raises(AssertionError, match="moved/libexec/pointveil/airborne"):
        run(moved / "bin/pointveil", "models", cwd=tmp_path)
    assert "builtin:airborne" in run(prefix / "bin/pointveil", "models", cwd=tmp_path)
    (tmp_path / "link").symlink_to(moved / "bin/pointveil")
    run("./link", "info", "a.laz", cwd=tmp_path)
    assert (tmp_path / "used").exists()


def test_the_example_builds_against_the_installed_library_and_labels_clouds(
    prefix, segmenter, tmp_path
):
    assert run(prefix / "bin/pointveil", "--version", cwd=tmp_path).startswith("pointveil")
    assert str(ROOT) not in (prefix / "lib/cmake/pointveil/pointveilTargets.cmake").read_text()
    build_example("label", prefix, tmp_path)
    assert "label" in assert_sound_search_paths(tmp_path / "build")

    lines = run("build/label", segmenter, cwd=tmp_path).splitlines()
    counts = [int(line.split()[-2]) for line in lines]
    for ground, trees, roofs in (counts[:3], counts[3:]):  # the roof is 9% of the yard
        assert ground + trees + roofs == 4000 and ground > 3400 and trees + roofs > 50


def test_an_outside_encoder_and_task_build_against_the_installed_library(prefix, shapes, tmp_path):
    # GCC and Clang give a JSON object different sizes, so it needs the library's compiler.
    compiler = re.search(r"CMAKE_CXX_COMPILER:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]
    build_example("extend", prefix, tmp_path, f"-DCMAKE_CXX_COMPILER={compiler}")
    small = ("input.points=64", "train.unit=steps", "train.length=150", "train.batch=12")
    said = run("build/extend", shapes, "runs", *small, cwd=tmp_path)
    untrained, trained = map(float, re.findall(r"macro F1 (\S+)", said))
    assert untrained < 60 < 85 < trained
