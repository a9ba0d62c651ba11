import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("POINTVEIL_BUILD", ROOT / "build"))
SHARED = Path(os.environ["POINTVEIL_TEST_DATA"]) if os.environ.get("POINTVEIL_TEST_DATA") else None
CACHE = tempfile.TemporaryDirectory(prefix="pointveil-tests-")
SANITIZERS = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
TOOLS = Path(sys.executable).parent
MPIRUN = (TOOLS / "mpirun", "--oversubscribe", "--bind-to", "none", "--allow-run-as-root")
TINY = ("--recipe", Path(__file__).with_name("tiny.yaml"))
CLASSIFY = ("--task", "classify", "--recipe", Path(__file__).with_name("tiny-classify.yaml"))
PARTS = ("--task", "parts", "--recipe", Path(__file__).with_name("tiny-parts.yaml"))


def start(*args, env=None, ranks=1, **options):
    """The program must work without an activated environment. Tests run side by side, so it has
    one thread unless it is given --threads."""
    env = {"POINTVEIL_CACHE": CACHE.name, "OMP_NUM_THREADS": "1"} | SANITIZERS | (env or {})
    launcher = [*MPIRUN, "-n", str(ranks)] if ranks > 1 else []
    if launcher:
        env |= {"HOME": CACHE.name, "PATH": os.defpath}
        env |= {name: value for name, value in os.environ.items() if name.startswith("OMPI_MCA_")}
    command = [*launcher, BUILD / "pointveil", *map(str, args)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=env, **options
    )


def call(*args, **options):
    process = start(*args, **options)
    stdout, stderr = process.communicate(timeout=900)
    return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)


def ok(*args, **options):
    result = call(*args, "--json", **options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def refused(status, *args, **options):
    result = call(*args, **options)
    assert (result.returncode, result.stdout) == (status, ""), result.stderr
    return result.stderr


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)


def model_bytes(run):
    return (run / "model.safetensors").read_bytes()


def gradient_of(run):
    """After one step, Adam's first moment is a tenth of it."""
    state = load_file(run / "state.safetensors")
    return np.concatenate([state[k].ravel() for k in sorted(state) if ".first_moment." in k])


def relative_error(actual, expected):
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


def write_shapes(folder, seed=0):
    """Balls, discs and rods: 30 to train on and 15 to test."""
    rng = np.random.default_rng(seed)
    folder.mkdir(exist_ok=True)
    proportions = np.array([[1, 1, 1], [1, 1, 0.05], [0.1, 0.1, 1]])
    for split, count in (("train", 30), ("test", 15)):
        labels = np.arange(count) % 3
        points = rng.normal(size=(count, 200, 3)) * proportions[labels, None]
        np.save(folder / f"{split}_points.npy", points.astype(np.float32))
        np.save(folder / f"{split}_labels.npy", labels)
    (folder / "classes.txt").write_text("ball\ndisc\nrod\n")
    return folder


def tool(kind, rng):
    """A rod (1) with a ball (7) or with a disc (9) at its end."""
    rod = rng.uniform(-1, 1, (120, 3)) * [0.03, 0.03, 1]
    head = rng.normal(size=(80, 3)) * ([0.15, 0.15, 0.15] if kind == 0 else [0.4, 0.4, 0.01])
    return np.vstack([rod, head + np.array([0, 0, 1.3])]), np.repeat([1, 7 + 2 * kind], [120, 80])


def write_tools(folder):
    folder.mkdir(exist_ok=True)
    rng = np.random.default_rng(0)
    for split, labels in (("train", [0, 1] * 8), ("test", [0, 0, 0, 1])):
        points, parts = zip(*(tool(kind, rng) for kind in labels), strict=True)
        for name, values in (("points", points), ("parts", parts), ("labels", labels)):
            np.save(folder / f"{split}_{name}.npy", values)
    (folder / "classes.txt").write_text("mace\nplunger\n")
    (folder / "parts.txt").write_text("1 rod\n7 head\n9 head\n")
    return folder


def write_ply(path, xyz, **fields):
    path.parent.mkdir(parents=True, exist_ok=True)
    names = "".join(f"property double {name}\n" for name in ("x", "y", "z", *fields))
    header = f"ply\nformat ascii 1.0\nelement vertex {len(xyz)}\n{names}end_header"
    np.savetxt(path, np.column_stack([xyz, *fields.values()]), header=header, comments="")
    return path
