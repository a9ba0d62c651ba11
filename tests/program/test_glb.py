"""GLB files, written from the glTF 2.0 specification."""

import base64
import json
import struct

import numpy as np
import pytest
import trimesh
from helpers import ok, refused

TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
CORNERS = np.array([[0, 0, 0], [4, 0, 0], [0, 8, 0], [4, 8, 2], [9, 9, 9]])
FACES = np.array([3, 1, 2, 2, 1, 0], "u2")


def gltf_of(*arrays):
    """The first array is the vertices of a mesh, and the second its indices. Rows are padded."""
    content, views, accessors = b"", [], []
    for array in arrays:
        rows = array.reshape(len(array), -1)
        stride = -(-rows[0].nbytes // 4) * 4 if array.ndim > 1 else array.itemsize
        data = b"".join(row.tobytes().ljust(stride, b"\xff") for row in rows)
        view = {"buffer": 0, "byteOffset": len(content), "byteLength": len(data)}
        accessors.append(
            {
                "bufferView": len(views),
                "componentType": TYPES[array.dtype.str[1:]],
                "count": len(array),
                "type": f"VEC{array.shape[1]}" if array.ndim > 1 else "SCALAR",
            }
        )
        views.append(view | ({"byteStride": stride} if array.ndim > 1 else {}))
        content += data + bytes(-len(data) % 4)
    return content, {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "buffers": [{"byteLength": len(content)}],
        "bufferViews": views,
        "accessors": accessors,
    }


def write_glb(folder, content, gltf):
    text = json.dumps(gltf).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text
    body += struct.pack("<I4s", len(content), b"BIN") + content
    (folder / "a.glb").write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
    return folder / "a.glb"


@pytest.mark.parametrize(
    "kind, normalized", [("u2", False), ("i1", False), ("i2", True), ("u1", True)]
)
def test_quantised_vertices_are_read(kind, normalized, tmp_path):
    steps = ((CORNERS - 4 * (kind[0] == "i")) * 10).astype(kind)
    content, gltf = gltf_of(steps, FACES)
    gltf["accessors"][0]["normalized"] = normalized
    gltf["nodes"][0] |= {"scale": [0.5, 0.25, 2], "translation": [1, 2, 3]}
    gltf["extensionsRequired"] = ["KHR_mesh_quantization", "KHR_materials_unlit"]
    expected = steps / (np.iinfo(kind).max if normalized else 1) * [0.5, 0.25, 2] + [1, 2, 3]
    facts = ok("info", write_glb(tmp_path, content, gltf))
    np.testing.assert_allclose([facts["min"], facts["max"]], [expected.min(0), expected.max(0)])


@pytest.mark.parametrize(
    "name", ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "ACME_x"]
)
def test_an_extension_that_is_needed_is_refused_by_name(name, tmp_path):
    content, gltf = gltf_of(CORNERS.astype("f4"), FACES)
    gltf["extensionsUsed"] = [name]
    assert ok("info", write_glb(tmp_path, content, gltf))["faces"] == 2
    assert name in refused(
        1, "info", write_glb(tmp_path, content, gltf | {"extensionsRequired": [name]})
    )
    del gltf["accessors"][0]["bufferView"]
    assert name in refused(1, "info", write_glb(tmp_path, content, gltf))


def test_vertices_keep_their_order(segmenter, tmp_path):
    ball = trimesh.creation.icosphere(2, radius=5)
    content, gltf = gltf_of(ball.vertices.astype("f4"), ball.faces[::-1].ravel().astype("u4"))
    gltf["meshes"][0]["primitives"] *= 2  # as for two materials
    source = write_glb(tmp_path, content, gltf)
    assert ok("info", source)["faces"] == 2 * len(ball.faces)
    ok("predict", segmenter, source, "--out", tmp_path / "b.npy")
    assert np.array_equal(np.load(tmp_path / "b.npy")[:, :3], ball.vertices.astype("f4"))


def test_nested_nodes_agree_with_trimesh(tmp_path):
    content, gltf = gltf_of(CORNERS[:4].astype("f4"), FACES)
    turn = np.array([1, 2, 3, 4]) / np.sqrt(30)
    matrix = trimesh.transformations.rotation_matrix(1, [1, 1, 0], [5, 0, 0])
    gltf["nodes"] = [
        {"children": [1], "matrix": matrix.T.ravel().tolist()},
        {"mesh": 0, "rotation": turn.tolist(), "scale": [1, 2, 3], "translation": [7, 0, 1]},
    ]
    source = write_glb(tmp_path, content, gltf)
    facts = ok("info", source)
    np.testing.assert_allclose([facts["min"], facts["max"]], trimesh.load(source).bounds, atol=1e-5)
    gltf["nodes"][1]["children"] = [0]
    assert "contain themselves" in refused(1, "info", write_glb(tmp_path, content, gltf))


def test_the_rarer_ways_to_store_a_mesh(tmp_path):
    rows, points = np.array([4], "u1"), np.array([[20, 0, 0], [0, 0, 30]], "f4")

    def facts(change):
        content, gltf = gltf_of(CORNERS.astype("f4"), FACES, rows, points)
        change(gltf, content)
        found = ok("info", write_glb(tmp_path, content, gltf))
        return found["points"], found.get("faces", 0), found["max"]

    for mode, faces in ((0, 0), (5, 3), (6, 3)):
        primitives = [{"attributes": {"POSITION": 0}, "mode": mode}]
        drawn = facts(lambda g, _, p=primitives: g["meshes"][0].update(primitives=p))
        assert drawn == (5, faces, [9, 9, 9])
    indices = {"bufferView": 2, "componentType": TYPES["u1"]}
    sparse = {"count": 1, "indices": indices, "values": {"bufferView": 3}}
    assert facts(lambda g, _: g["accessors"][0].update(sparse=sparse)) == (5, 2, [20, 8, 2])
    copies = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 3}}}
    assert facts(lambda g, _: g["nodes"][0].update(extensions=copies)) == (10, 4, [29, 9, 39])
    # Another mesh shares the array, so the vertex that this one does not draw is not its own.
    assert facts(lambda g, _: g["meshes"].append(g["meshes"][0])) == (4, 2, [4, 8, 2])

    def inline(gltf, content):
        uri = "data:application/octet-stream;base64," + base64.b64encode(content).decode()
        gltf["buffers"][0]["uri"] = uri

    assert facts(inline) == (5, 2, [9, 9, 9])


def test_too_many_vertices_are_refused_from_the_header(tmp_path):
    content, gltf = gltf_of(CORNERS.astype("f4"), FACES)
    gltf["accessors"][0]["count"] = 7_000_000
    gltf |= {"nodes": [{"mesh": 0}] * 3, "scenes": [{"nodes": [0, 1, 2]}]}
    assert "the limit for a mesh" in refused(1, "info", write_glb(tmp_path, content, gltf))
