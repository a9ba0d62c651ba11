"""Geometry on torch tensors. They are `torch.ops.pointveil`, with types and defaults.

A cloud is float32 [N, 3], finite and not empty. A box is a row of centre, size and yaw. Wrong
arguments raise RuntimeError. Only those that say so are differentiable.
"""

from typing import cast

import torch
from torch import Tensor

_ops = torch.ops.pointveil


def farthest_points(xyz: Tensor, count: int) -> Tensor:
    """int64 [count]: row 0, and then always the point that is farthest from those before.

    Rows repeat if there are fewer than `count`.
    """
    return cast(Tensor, _ops.farthest_points(xyz, count))


def nearest_neighbours(queries: Tensor, xyz: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """The rows and the squared distances, each [Q, k], nearest first. Rows repeat if N < k."""
    return cast(tuple[Tensor, Tensor], _ops.nearest_neighbours(queries, xyz, k))


def ball_query(queries: Tensor, xyz: Tensor, radius: float, count: int) -> Tensor:
    """int64 [Q, count]: the first rows within the radius, padded with the first, or else with 0."""
    return cast(Tensor, _ops.ball_query(queries, xyz, radius, count))


def interpolate(features: Tensor, xyz: Tensor, queries: Tensor) -> Tensor:
    """[N, C] to [Q, C], by the 3 nearest points. Differentiable in the features."""
    return cast(Tensor, _ops.interpolate(features, xyz, queries))


def voxelise(xyz: Tensor) -> tuple[Tensor, Tensor]:
    """The occupied unit cubes (int64 [V, 3]), and each point's. Coordinates are from 0 to 2**20."""
    return cast(tuple[Tensor, Tensor], _ops.voxelise(xyz))


def shape_context(queries: Tensor, xyz: Tensor, radius: float, softening: float) -> Tensor:
    """bool [Q, 184]: which of MSP's bins around each query hold a point."""
    return cast(Tensor, _ops.shape_context(queries, xyz, radius, softening))


def chamfer_distance(a: Tensor, b: Tensor) -> Tensor:
    """[P] from [P, n, 3] and [P, m, 3]: the two mean squared distances, added.

    Differentiable once.
    """
    return cast(Tensor, _ops.chamfer_distance(a, b))


def chamfer_l1_distance(a: Tensor, b: Tensor) -> Tensor:
    """Likewise, with plain distances and the two directions averaged. Differentiable."""
    return cast(Tensor, _ops.chamfer_l1_distance(a, b))


def earth_movers_distance(a: Tensor, b: Tensor) -> Tensor:
    """[P] from two [P, n, 3]: the mean squared distance of the best matching. Differentiable."""
    return cast(Tensor, _ops.earth_movers_distance(a, b))


def cheapest_assignment(costs: Tensor) -> Tensor:
    """int64 [P, n] from [P, n, m], with n <= m: the distinct columns of the least total cost."""
    return cast(Tensor, _ops.cheapest_assignment(costs))


def box_ious(a: Tensor, b: Tensor, *, from_above: bool = False) -> Tensor:
    """float64 [A, B] from [A, 7] and [B, 7]."""
    return cast(Tensor, _ops.box_ious(a, b, from_above))


def paired_gious(a: Tensor, b: Tensor) -> Tensor:
    """[P] from two [P, 7]: the generalised IoU of each pair. Differentiable."""
    return cast(Tensor, _ops.paired_gious(a, b))


def suppress(
    boxes: Tensor, scores: Tensor, groups: Tensor, most: float, *, from_above: bool = False
) -> Tensor:
    """The rows that no surer box of their group overlaps by an IoU above `most`."""
    return cast(Tensor, _ops.suppress(boxes, scores, groups, most, from_above))


def points_in_boxes(xyz: Tensor, boxes: Tensor) -> Tensor:
    """bool [K, N]."""
    return cast(Tensor, _ops.points_in_boxes(xyz, boxes))
