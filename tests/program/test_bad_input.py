import io
import os
import pickle
import resource
import struct
import zipfile

import h5py
import numpy as np
import pytest
import trimesh
from e57 import write_e57
from helpers import SANITIZERS, TINY, call, model_bytes, ok, refused, start
from scans import SEGMENT, landscape, write_las

XYZ, CODES = landscape(3, side=15)
FIELDS = {f"cartesian{axis}": XYZ[:40, i] for i, axis in enumerate("XYZ")}
PCD = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS {}\nDATA {}\n"


def under_4_gib():
    if not SANITIZERS:  # AddressSanitizer reserves terabytes of addresses
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))


def npy_claiming(shape):
    stream = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(stream, header)
    return stream.getvalue() + bytes(100)


def write_claims(folder):
    """Files that claim more than they hold, each with a part of its cause."""
    billions = 4 * 10**9
    properties = "".join(f"property float {axis}\n" for axis in "xyz")
    files = {
        "a.ply": (
            f"ply\nformat ascii 1.0\nelement vertex {billions}\n{properties}end_header\n",
            "no room",
        ),
        "a.pcd": (PCD.format(billions, "binary") + "1234", "no room"),
        "b.pcd": (
            PCD.format(10**7, "binary_compressed").encode()
            + struct.pack("<II", 4, 12 * 10**7)
            + bytes(4),
            "cannot hold",
        ),
        "c.pcd": (PCD.format(10**12, "ascii"), "limit is 4.29"),
        "a.pts": (f"{billions}\n1 2 3\n", "but holds 1"),
        "a.ptx": ("60000\n60000\n" + "1 0 0 0\n" * 9, "cut short"),
        "a.xyz": ("1 " * 2000, "limit is 1024"),
        "b.xyz": ("1" * 3_000_000, "million bytes long"),
        "c.xyz": ("", "is empty"),
        "a.npy": (npy_claiming((billions, 3)), "too short"),
        "a.stl": (bytes(80) + struct.pack("<I", billions), "cut short"),
        "a.off": (f"OFF\n{billions} 1 0\n0 0 0\n", "cut short"),
        "a.glb": (b"glTF" + struct.pack("<II", 2, billions), "cut short"),
    }
    for name, (content, _) in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)

    with zipfile.ZipFile(folder / "a.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("points.npy", npy_claiming((10**8, 3)))
        archive.filelist[0].file_size = 2 * 10**9
    for name, rows in (("a.h5", 10**8), ("b.h5", 10**12)):
        with h5py.File(folder / name, "w") as file:
            file.create_dataset("data", (rows, 3), "f4", chunks=True)
    (folder / ".other").write_bytes(bytes(1200))
    with h5py.File(folder / "c.h5", "w") as file:
        file.create_dataset("data", (100, 3), "f4", external=[(folder / ".other", 0, 1200)])
    write_e57(folder / "a.e57", [(FIELDS, None)], claimed=billions)
    las = bytearray(write_las(folder / "a.laz", XYZ, CODES).read_bytes())
    struct.pack_into("<Q", las, 247, 10**7)
    (folder / "a.laz").write_bytes(las)
    return {name: cause for name, (_, cause) in files.items()} | {
        "a.npz": "",
        "a.h5": "less than it claims",
        "b.h5": "limit is 2 GiB",
        "c.h5": "another file",
        "a.e57": "no room",
        "a.laz": "fewer than",
    }


def test_files_that_claim_more_than_they_hold_are_all_refused_in_little_memory(run, tmp_path):
    causes = write_claims(tmp_path)
    command = ("embed", run, tmp_path, "--out", tmp_path / ".out/x.npy", "--threads", 2)
    lines = refused(1, *command, preexec_fn=under_4_gib).splitlines()
    for name, cause in causes.items():
        assert cause in next(line for line in lines if f"/{name}: " in line), name


def test_damage_in_the_formats_of_other_libraries_crashes_nothing(run, tmp_path):
    write_e57(tmp_path / "good.e57", [(FIELDS, None)])
    trimesh.creation.box().export(tmp_path / "good.glb")
    np.savez_compressed(tmp_path / "good.npz", XYZ[:40])
    with h5py.File(tmp_path / "good.h5", "w") as file:
        file.create_dataset("data", data=XYZ[:40], compression="gzip")
    rng = np.random.default_rng(0)
    for good in sorted(tmp_path.iterdir()):
        for number in range(20):
            damaged = np.fromfile(good, np.uint8)
            damaged[rng.integers(8, min(1400, len(damaged)), 8)] = rng.integers(0, 256, 8)
            damaged[: len(damaged) - 60 * (number % 5 == 0)].tofile(good.with_stem(str(number)))
    result = ok("embed", run, tmp_path, "--skip-bad", "--out", tmp_path / ".out/x.npy")
    assert result["rows"] >= 4
    assert len(result["bad_files"]) == 84 - result["rows"] >= 60


def test_skipping_bad_files_trains_as_if_they_were_not_there(tmp_path):
    data = tmp_path / "data"
    data.mkdir()
    np.savetxt(data / "a.csv", np.c_[XYZ, CODES], delimiter=",", header="x,y,z,class")
    options = (*SEGMENT, "--steps", 3)
    ok("finetune", data, *options, "--out", tmp_path / "clean")
    (data / "b.csv").write_text("x,y,z,class\n")
    (data / "c.e57").write_text("not a scan")
    message = refused(1, "finetune", data, *options, "--out", tmp_path / "run")
    assert all(word in message for word in ("b.csv", "c.e57", "--skip-bad"))

    result = ok("finetune", data, *options, "--skip-bad", "--out", tmp_path / "run")
    assert len(result["bad_files"]) == 2
    for name in ("model", "state"):
        (tmp_path / f"run/{name}.safetensors").unlink()
    ok("resume", tmp_path / "run")
    weights = [model_bytes(tmp_path / name)[-4000:] for name in ("run", "clean")]
    assert weights[0] == weights[1]
    for command in (("evaluate",), ("predict", "--out", tmp_path / "out")):
        assert len(ok(*command, tmp_path / "run", data, "--skip-bad")["bad_files"]) == 2
    (tmp_path / "out/a.csv").write_text("mine")  # which is no fault of an input
    assert (
        call("predict", tmp_path / "run", data, "--out", tmp_path / "out", "--skip-bad").returncode
        == 1
    )
    (data / "a.csv").write_text("x,y,z\n1,2,3\n4,five,6\n")
    assert "3 of the 3 files" in refused(1, "info", data, "--skip-bad")


class MakesFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_a_pickle_is_never_run(protocol, tmp_path):
    cache = tmp_path / "modelnet40_train_8192pts_fps.dat"
    cache.write_bytes(pickle.dumps([[MakesFolder(tmp_path / "made")], [0]], protocol))
    message = refused(1, "pretrain", tmp_path, *TINY, "--out", tmp_path / "run")
    assert ("posix.mkdir" if protocol else "protocol 2 or later") in message
    assert list(tmp_path.iterdir()) == [cache]


@pytest.mark.parametrize("columns", [4, 5])
def test_kitti_files_with_other_columns_are_not_misread(columns, tmp_path):
    rows = np.c_[XYZ[:400] - 7, np.full((400, columns - 3), 0.5)].astype("f4")
    rows.tofile(tmp_path / "a.bin")
    options = ("--columns", "x,y,z,intensity,ring") if columns == 5 else ()
    assert ok("info", tmp_path / "a.bin", *options)["max"] == rows.max(0)[:3].tolist()
    if columns == 5:
        assert "--columns" in refused(1, "info", tmp_path / "a.bin")


def test_files_that_are_named_one_by_one_are_skipped_too(classifier, shapes, tmp_path):
    bad = [tmp_path / "a.npy", tmp_path / "b.off"]
    for path in bad:
        path.write_text("bad")
    command = ("predict", classifier, shapes / "test_points.npy", *bad, "--out", tmp_path / "x.csv")
    assert "2 of the 3 files" in refused(1, *command)
    assert ok(*command, "--skip-bad")["shapes"] == 15


def write_raw_floats(path, columns, kind="f4"):
    """Positive numbers in no order, whose count is a multiple of four."""
    rng = np.random.default_rng(0)
    others = {3: [], 4: [1], 5: [255, 31], 6: [1] * 3, 7: [255] * 4, 8: [255] * 5}[columns]
    rows = (rng.random((1200, columns)) * [9, 9, 3, *others]).astype(kind)
    rows.tofile(path)
    return rows


@pytest.mark.parametrize("columns", [3, 5, 6, 7, 8])
def test_raw_floats_are_not_cut_into_rows_of_another_width(columns, tmp_path):
    source = tmp_path / "a.bin"
    rows = write_raw_floats(source, columns)
    message = refused(1, "info", source)
    assert f"rows of {columns}" in message
    assert "--columns" in message
    facts = ok("info", source, "--columns", "x,y,z" + ",_" * (columns - 3))
    assert (facts["points"], facts["max"]) == (1200, rows.max(0)[:3].tolist())
    if columns > 3:
        assert f"rows of {columns}" in refused(1, "info", source, "--columns", "x,y,z")


def test_a_run_remembers_the_columns_of_raw_floats(tmp_path):
    np.c_[XYZ, np.ones((len(XYZ), 2)), CODES].astype("f4").tofile(source := tmp_path / "a.bin")
    run = tmp_path / "run"
    ok("finetune", source, *SEGMENT, "--steps", 1, "--columns", "x,y,z,_,_,label", "--out", run)
    assert ok("predict", run, source, "--out", tmp_path / "a.ply")["points"] == len(XYZ)


def test_raw_float64_is_read(tmp_path):
    rows = write_raw_floats(tmp_path / "a.bin", 4, "f8")
    assert ok("info", tmp_path / "a.bin")["max"] == rows.max(0)[:3].tolist()
    write_raw_floats(tmp_path / "b.bin", 6, "f8")
    assert "rows of 6" in refused(1, "info", tmp_path / "b.bin")


def test_a_sweep_whose_beams_alternate_is_read(tmp_path):
    azimuth = np.repeat(np.linspace(0, 2 * np.pi, 900), 16)
    pitch = np.tile(np.radians(np.c_[-15:0:2, 1:16:2].ravel()), 900)
    reach = np.where(pitch < 0, -1.7 / np.tan(pitch), 150)
    x, y, z = reach * np.cos(azimuth), reach * np.sin(azimuth), reach * np.tan(pitch)
    np.c_[x, y, z, 1 / reach].astype("f4").tofile(tmp_path / "a.bin")
    assert ok("info", tmp_path / "a.bin")["points"] == 900 * 16


def test_real_sweeps_are_read(shared):
    for folder in ("kitti/training", "layouts/semantickitti"):
        sweeps = list((shared / "data" / folder).rglob("*.bin"))
        facts = ok("info", shared / "data" / folder)
        assert facts["points"] == sum(path.stat().st_size for path in sweeps) // 16


def test_arrays_may_be_wide(tmp_path):
    values = np.random.default_rng(0).random((300, 173))
    names = [*"xyz", *(f"feature_number_{n}" for n in range(170))]
    records = np.rec.fromarrays(values.T, names=names)
    np.save(tmp_path / "a.npy", records)
    np.savez(tmp_path / "b.npz", records)
    np.save(tmp_path / "c.npy", values)
    for path in tmp_path.iterdir():
        facts = ok("info", path)
        assert (len(facts["fields"]), facts["max"]) == (170, values.max(0)[:3].tolist())
    np.save(tmp_path / "d.npy", values[:3])
    assert "must be [points, 3]" in refused(1, "info", tmp_path / "d.npy")


MANY = 21_000_000
PLY_AXES = "".join(f"property float {axis}\n" for axis in "xyz")
LARGE_HEADERS = {
    "a.ply": f"ply\nformat binary_little_endian 1.0\nelement vertex {MANY}\n{PLY_AXES}end_header\n",
    "a.off": f"OFF\n{MANY} 0 0\n",
    "a.pcd": PCD.format(MANY, "binary"),
    "a.pts": f"{MANY}\n",
    "a.npy": npy_claiming((MANY, 6)),
}


@pytest.mark.parametrize("name", LARGE_HEADERS)
def test_a_shape_over_the_limit_is_refused_from_its_header(name, run, tmp_path):
    header = LARGE_HEADERS[name]
    (tmp_path / name).write_bytes(header.encode() if isinstance(header, str) else header)

    def embed():
        process = start("embed", run, tmp_path / name, "--out", tmp_path / "x.npy")
        message = process.stderr.read()
        return message, os.wait4(process.pid, 0)[2].ru_maxrss

    least = embed()[1]  # for a file that is cut short
    os.truncate(tmp_path / name, 49 * MANY)
    message, kilobytes = embed()
    assert "limit for a mesh or a shape" in message
    assert kilobytes < least + 100_000
