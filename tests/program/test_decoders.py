"""The programs that unpack LAZ, E57 and HDF5 in processes of their own."""

import os
import shutil
import signal
import subprocess
import sys
import time
import zlib

import h5py
import numpy as np
import pytest
from helpers import BUILD, CACHE, SANITIZERS, ok
from scans import landscape, write_las

LITTLE_MEMORY = "" if SANITIZERS else "ulimit -v 150000"
DECODERS = BUILD / "libexec/pointveil"


def write_zeros(path, shape):
    """A small file of many float32 zeros, which are all stored."""
    chunk = (*shape[:-2], 1_000_000, 3)
    with h5py.File(path, "w") as file:
        data = file.create_dataset("points", shape, "f4", chunks=chunk, compression="gzip")
        packed = zlib.compress(bytes(12_000_000))
        for row in range(0, shape[-2], 1_000_000):
            data.id.write_direct_chunk((*[0] * (len(shape) - 2), row, 0), packed)
    return path


@pytest.fixture
def start_with(tmp_path):
    """Starts `info` of a copy of the program, whose decoder first runs some shell commands."""
    program = shutil.copy(BUILD / "pointveil", tmp_path)
    (tmp_path / "libexec/pointveil").mkdir(parents=True)
    write_las(tmp_path / "a.laz", *landscape(0, side=5))

    def start(commands, name="a.laz", seconds=None, command=("info",)):
        decoder = "decode-laz" if name.endswith(".laz") else "decode-hdf5"
        script = tmp_path / "libexec/pointveil" / decoder
        script.write_text(f'#!/bin/bash\n{commands}\nexec "{DECODERS / decoder}" "$@"\n')
        script.chmod(0o755)
        env = {"POINTVEIL_CACHE": CACHE.name, "POINTVEIL_DECODER_SECONDS": str(seconds or "")}
        return subprocess.Popen(
            [program, *command, name],
            cwd=tmp_path,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,
        )

    return start


def failure_of(process):
    message = process.communicate(timeout=60)[1]
    assert process.returncode == 1 and "damaged" not in message, message
    return message


def test_hdf5_is_read_while_another_thread_is_in_h5py(tmp_path):
    script = """
import threading, h5py, numpy, pointveil
with h5py.File("a.h5", "w") as file:
    file["points"] = numpy.random.rand(100, 3)
with h5py.File("b.h5", "w") as file:
    file.create_dataset("points", data=numpy.random.rand(200_000, 3), compression="gzip")
done = threading.Event()
def read():
    while not done.is_set():
        with h5py.File("b.h5") as file:
            file["points"][:]
thread = threading.Thread(target=read)
thread.start()
counts = {pointveil.info("a.h5")["points"] for _ in range(20)}
done.set()
assert counts == {100}
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=60)


def test_nothing_forks_and_no_decoder_loads_libtorch():
    def dynamic(path):
        return subprocess.check_output(
            ["readelf", "-W", "--dynamic", "--dyn-syms", path], text=True
        )

    assert " fork@" not in dynamic(BUILD / "pointveil")
    for name in ("laz", "e57", "hdf5"):
        assert "libtorch" not in dynamic(DECODERS / f"decode-{name}")


def test_a_decoder_that_hangs_meets_the_time_limit(start_with):
    message = failure_of(start_with("kill -STOP $$", seconds=1))
    assert "time limit of 1 s" in message and "POINTVEIL_DECODER_SECONDS" in message


def test_the_time_that_a_job_is_stopped_does_not_count(start_with, tmp_path):
    process = start_with("touch started; while [ ! -e go ]; do sleep 0.05; done", seconds=2)
    while not (tmp_path / "started").exists():
        assert process.poll() is None
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGSTOP)
    time.sleep(3)
    os.killpg(process.pid, signal.SIGCONT)
    time.sleep(0.3)
    (tmp_path / "go").touch()
    assert process.wait(60) == 0, process.stderr.read()


@pytest.mark.skipif(bool(SANITIZERS), reason="AddressSanitizer cannot start under ulimit -v")
def test_resource_limits_are_not_called_damage(start_with, tmp_path):
    write_zeros(tmp_path / "a.h5", (19_000_000, 3))
    assert "memory limit" in failure_of(start_with("ulimit -v 150000", "a.h5"))
    assert "ulimit -v" in failure_of(start_with("ulimit -v 1000"))
    assert "limit on CPU time" in failure_of(start_with("ulimit -c 0; kill -XCPU $$"))
    assert "limit on the job's memory" in failure_of(start_with("kill -KILL $$"))


def test_a_stack_of_shapes_past_the_limit_is_refused_from_its_header(start_with, tmp_path):
    write_zeros(tmp_path / "a.h5", (1, 21_000_000, 3))
    assert "limit for a mesh or a shape" in failure_of(start_with(LITTLE_MEMORY, "a.h5"))


def test_a_large_file_is_read_as_a_small_one_is(tmp_path):
    """The decoder maps this one, and is sent the others."""
    points = np.random.default_rng(0).random((100_000, 3))
    with h5py.File(tmp_path / "a é.h5", "w") as file:
        file["points"] = points
    facts = ok("info", "a é.h5", cwd=tmp_path)
    assert [facts["min"], facts["max"]] == [points.min(0).tolist(), points.max(0).tolist()]


def test_one_shape_past_the_limit_is_refused_from_its_header(start_with, run, tmp_path):
    write_zeros(tmp_path / "a.h5", (21_000_000, 3))
    process = start_with(LITTLE_MEMORY, "a.h5", command=("embed", "--out", "x.npy", run))
    assert "limit for a mesh or a shape" in failure_of(process)
