"""MPI is linked only by a small module in libexec/pointveil, which is loaded under a launcher."""

import shutil
import subprocess

from helpers import BUILD, CACHE, TOOLS, call

MODULE = "libexec/pointveil/mpi.so"


def dynamic_section(path):
    return subprocess.check_output(["readelf", "-W", "--dynamic", path], text=True)


def test_the_module_links_mpi_and_not_libtorch():
    libraries = dynamic_section(BUILD / MODULE)
    assert "libmpi" in libraries and "libtorch" not in libraries


def test_a_single_process_does_not_load_mpi(tmp_path):
    result = call("pretrain", "missing", "--out", "run", cwd=tmp_path, env={"LD_DEBUG": "files"})
    assert "no such file" in result.stderr and "libtorch" in result.stderr
    assert "libmpi" not in result.stderr and "mpi.so" not in result.stderr


def test_a_module_that_cannot_be_loaded_is_named(tmp_path):
    program = shutil.copy(BUILD / "pointveil", tmp_path)
    (tmp_path / MODULE).parent.mkdir(parents=True)
    (tmp_path / MODULE).write_text("not a library")
    result = subprocess.run(
        [program, "pretrain", "demo:shapes", "--steps", "1", "--out", "run"],
        cwd=tmp_path,
        env={"POINTVEIL_CACHE": CACHE.name, "OMPI_COMM_WORLD_SIZE": "2"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert "cannot load MPI" in result.stderr and str(tmp_path / MODULE) in result.stderr


def test_the_module_is_installed_with_the_decoders(tmp_path):
    command = [TOOLS / "cmake", "--install", BUILD, "--prefix", tmp_path]
    subprocess.run(command, check=True, capture_output=True)
    assert (tmp_path / MODULE).is_file() and (tmp_path / MODULE).with_name("decode-laz").is_file()
