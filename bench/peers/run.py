"""Runs one of geometry.py's jobs with another library, in that library's environment.

    python run.py LIBRARY JOB FOLDER COUNT

It reads a.npy and b.npy in FOLDER, writes result.npy, and prints the median seconds of a call.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import torch

Call = Callable[[], Any]


def pytorch3d(job: str, a: torch.Tensor, b: torch.Tensor, count: int) -> Call:
    from pytorch3d.loss import chamfer_distance
    from pytorch3d.ops import knn_points, sample_farthest_points

    def chamfer() -> Any:
        x = a.detach().requires_grad_()
        chamfer_distance(x, b, batch_reduction="sum")[0].backward()
        return x.grad

    if job == "farthest":
        return lambda: sample_farthest_points(a, K=count)[1]
    return chamfer if job == "chamfer" else lambda: knn_points(b, a, K=count).idx


def torch_cluster(job: str, a: torch.Tensor, b: torch.Tensor, count: int) -> Call:
    from torch_cluster import fps, knn

    size = a.shape[1]
    xyz, queries = a.flatten(0, 1), b.flatten(0, 1)
    of_xyz, of_queries = (torch.arange(len(x)).repeat_interleave(x.shape[1]) for x in (a, b))
    if job == "farthest":
        return lambda: fps(xyz, of_xyz, (count - 0.5) / size, random_start=False) % size
    if len(a) == 1:  # only then does it use several threads
        return lambda: knn(xyz, queries, count, num_workers=torch.get_num_threads())[1]
    return lambda: knn(xyz, queries, count, of_xyz, of_queries)[1] % size


def open3d(job: str, a: torch.Tensor, b: torch.Tensor, count: int) -> Call:
    import open3d as o3d

    def nearest(xyz: Any, queries: Any) -> Any:
        index = o3d.core.nns.NearestNeighborSearch(o3d.core.Tensor.from_numpy(xyz))
        index.knn_index()
        return index.knn_search(o3d.core.Tensor.from_numpy(queries), count)[0].numpy()

    if job == "nearest":
        return lambda: [nearest(*pair) for pair in zip(a.numpy(), b.numpy())]  # noqa: B905
    clouds = [o3d.geometry.PointCloud(o3d.utility.Vector3dVector(x)) for x in a.double().numpy()]
    for cloud in clouds:  # Open3D returns points, so store each one's index in its normal
        cloud.normals = o3d.utility.Vector3dVector(np.arange(a.shape[1] * 3.0).reshape(-1, 3) // 3)
    return lambda: [np.array(c.farthest_point_down_sample(count).normals)[:, 0] for c in clouds]


def scipy(_job: str, a: torch.Tensor, b: torch.Tensor, count: int) -> Call:
    from scipy.spatial import cKDTree

    workers = torch.get_num_threads() if b.shape[1] > 1000 else 1
    pairs = list(zip(a.numpy(), b.numpy()))  # noqa: B905
    return lambda: [
        cKDTree(x, balanced_tree=False).query(q, count, workers=workers)[1] for x, q in pairs
    ]


def main() -> None:
    peer, job, folder, count = sys.argv[1:]
    a, b = (torch.from_numpy(np.load(Path(folder) / name)) for name in ("a.npy", "b.npy"))
    peers = {f.__name__: f for f in (pytorch3d, torch_cluster, open3d, scipy)}
    call = peers[peer](job, a, b, int(count))
    seconds: list[float] = []
    while sum(seconds) < 0.3:
        start = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - start)
    np.save(Path(folder) / "result.npy", np.asarray(result))
    print(f"seconds {median(seconds)}")


if __name__ == "__main__":
    main()
