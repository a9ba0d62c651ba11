"""Writes a few small, valid files for each parser into the folder that is named."""

import io
import pickle
import struct
import sys
from pathlib import Path

import laspy
import numpy as np
import plyfile
import scipy.io
import torch
import trimesh

POINTS = np.random.default_rng(0).uniform(0, 9, (5, 4)).round(2)
RECORDS = np.array(
    [(*row[:3], 2) for row in POINTS], [("x", "f4"), ("y", "f8"), ("z", "f4"), ("label", "u1")]
)


def written(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def rows(separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in POINTS)


def las(point_format, compress):
    data = laspy.create(point_format=point_format)
    data.add_extra_dim(laspy.ExtraBytesParams("more", "3u2", scales=[2] * 3, offsets=[1] * 3))
    data.x, data.y, data.z = POINTS.T[:3]
    return written(lambda stream: data.write(stream, do_compress=compress))


def pcd():
    header = "FIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F U\nCOUNT 1 1 1 1\nWIDTH 5\nHEIGHT 1\n"
    header += "VIEWPOINT 0 0 0 1 0 0 0\nPOINTS 5\nDATA "
    raw = POINTS.astype("f4").tobytes()
    packed = b"".join(b"\x0f" + raw[at : at + 16] for at in range(0, len(raw), 16))
    return [
        f"{header}ascii\n{rows()}",
        f"{header}binary\n".encode() + raw,
        f"{header}binary_compressed\n".encode() + struct.pack("<II", len(packed), 80) + packed,
    ]


def seeds():
    box, vertices = trimesh.creation.box(), [plyfile.PlyElement.describe(RECORDS, "vertex")]
    data = {
        "a": [POINTS, np.int32(3), -1.5, 2**40, None],
        "b": (POINTS.T, np.array(["text"]), True),
    }
    tensors = {"a": torch.arange(6).view(2, 3).t(), "b": POINTS}
    concave = "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 1 2/1 3 4 5 -1\n"
    return {
        "text": [
            rows(),
            f"5\n{rows()}",
            f"//X Y Z Class\n5\n{rows()}",
            f'Site\n"Easting (ft)";Northing;Elev;Note\n{rows(";").replace(".", ",")}1;2;3;"a""b"\n',
            f"lon,lat,h,label\r\n{rows(',')}1,2,3,NA\n",
        ],
        "ply": [box.export(file_type="ply", encoding=kind) for kind in ("ascii", "binary")]
        + [written(plyfile.PlyData(vertices, text, ">").write) for text in (True, False)],
        "pcd": pcd(),
        "ptx": ["5\n1\n" + "1 0 0\n" * 4 + "0 1 0 0\n" * 4 + rows()],
        "las": [las(3, False), las(7, False), las(1, True), las(6, True)],
        "bin": [POINTS.astype("f4").tobytes()],
        "off": [box.export(file_type="off"), "COFF3 1 0\n" + "1 2 3 4 5 6\n" * 3 + "3 0 1 2\n"],
        "obj": [box.export(file_type="obj"), concave],
        "stl": [box.export(file_type=kind) for kind in ("stl", "stl_ascii")],
        "glb": [box.export(file_type="glb")],
        "npy": [written(lambda s, a=a: np.save(s, a)) for a in (POINTS, RECORDS, POINTS[None].T)],
        "pickle": [pickle.dumps(data, protocol) for protocol in (2, 4, 5)]
        + [
            written(lambda s, new=new: torch.save(tensors, s, _use_new_zipfile_serialization=new))
            for new in (True, False)
        ],
        "mat": [
            written(lambda s, c=c: scipy.io.savemat(s, {"a": POINTS}, do_compression=c))
            for c in (True, False)
        ],
        "boxes": [
            "Site\nx;y;z;l;w;h;yaw (deg);class\n1,5;2;3;4;5;6;90;a b\n",
            "1 2 3 4 5 6 0 7\n",
            "Car" + " 1" * 14,
        ],
        "names": ["bed\nchair\n", 'code;name\n2;"bare ground";;\n6\troof\n'],
    }


if __name__ == "__main__":
    for parser, files in seeds().items():
        folder = Path(sys.argv[1]) / parser
        folder.mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(files):
            (folder / f"seed-{number}").write_bytes(
                content.encode() if isinstance(content, str) else content
            )
