"""Point cloud operations on torch tensors: typed wrappers of `torch.ops.pointveil`.

Coordinates (`xyz` and `queries`) are float32 [N, 3], finite and not empty. A box is a row of 7
values: its centre, its size, and its yaw about z in radians. A wrong argument raises RuntimeError.
An operation is differentiable only if its docstring says so.
"""

from typing import cast

import torch
from torch import Tensor

_ops = torch.ops.pointveil


def farthest_points(xyz: Tensor, count: int) -> Tensor:
    """Farthest point sampling (FPS), starting from point 0.

    Args:
        xyz: The points, [N, 3].
        count: The number of points to sample. If it exceeds N, the N samples repeat in order.

    Returns:
        The indices into `xyz`, int64 [count].
    """
    return cast(Tensor, _ops.farthest_points(xyz, count))


def nearest_neighbours(queries: Tensor, xyz: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """Exact k-nearest-neighbour (kNN) search.

    Args:
        queries: The query points, [Q, 3].
        xyz: The points to search, [N, 3].
        k: The number of neighbours. If it exceeds N, the N neighbours repeat in order.

    Returns:
        The indices into `xyz`, int64 [Q, k], and the squared distances, float32 [Q, k]. The nearest
        comes first, and a tie goes to the lower index.
    """
    return cast(tuple[Tensor, Tensor], _ops.nearest_neighbours(queries, xyz, k))


def ball_query(queries: Tensor, xyz: Tensor, radius: float, count: int) -> Tensor:
    """The ball query (fixed-radius search) of PointNet++.

    Args:
        queries: The centres of the balls, [Q, 3].
        xyz: The points to search, [N, 3].
        radius: A point must be nearer than this to the centre.
        count: The number of indices for each query.

    Returns:
        The lowest indices into `xyz` within each ball, int64 [Q, count]. A ball with fewer points
        is padded with its first index, and an empty one with 0.
    """
    return cast(Tensor, _ops.ball_query(queries, xyz, radius, count))


def interpolate(features: Tensor, xyz: Tensor, queries: Tensor) -> Tensor:
    """Three-nearest-neighbour interpolation, as in PointNet++'s feature propagation.

    The weights are inverse squared distances. The result is differentiable in `features`.

    Args:
        features: The features of the source points, [N, C].
        xyz: The source points, [N, 3].
        queries: The points to interpolate at, [Q, 3].

    Returns:
        The interpolated features, [Q, C].
    """
    return cast(Tensor, _ops.interpolate(features, xyz, queries))


def voxelise(xyz: Tensor) -> tuple[Tensor, Tensor]:
    """Voxelisation on a grid of unit cubes.

    Args:
        xyz: The points, [N, 3], divided by the voxel size. Each coordinate must be in [0, 2**20).

    Returns:
        The coordinates of the occupied voxels, int64 [V, 3], sorted by x, y and z, and the index of
        each point's voxel (the inverse map), int64 [N].
    """
    return cast(tuple[Tensor, Tensor], _ops.voxelise(xyz))


def shape_context(queries: Tensor, xyz: Tensor, radius: float, softening: float) -> Tensor:
    """The binary 3D shape context descriptor that Masked Shape Prediction (MSP) predicts.

    The ball around each query is divided into polar, azimuth and radial bins twice: 2 x 4 x 3, and
    then 4 x 8 x 5. A point at the query itself does not count.

    Args:
        queries: The centres of the balls, [Q, 3].
        xyz: The points, [N, 3].
        radius: The radius of the balls.
        softening: The paper's ξ. The radial bins are equally wide in log(distance + ξ).

    Returns:
        Whether each bin holds a point, bool [Q, 184].
    """
    return cast(Tensor, _ops.shape_context(queries, xyz, radius, softening))


def chamfer_distance(a: Tensor, b: Tensor) -> Tensor:
    """The squared-L2 Chamfer distance (CD-L2) between pairs of point sets.

    It is differentiable in both sets, but has no second derivative.

    Args:
        a: The first set of each pair, [P, n, 3].
        b: The second set of each pair, [P, m, 3].

    Returns:
        [P]: the mean squared distance from a point of `a` to its nearest point of `b`, plus the
        same from `b` to `a`.
    """
    return cast(Tensor, _ops.chamfer_distance(a, b))


def chamfer_l1_distance(a: Tensor, b: Tensor) -> Tensor:
    """The L1 Chamfer distance (CD-L1) between pairs of point sets. It is differentiable.

    Args:
        a: The first set of each pair, [P, n, 3].
        b: The second set of each pair, [P, m, 3].

    Returns:
        [P]: the mean Euclidean distance to the nearest point of the other set, averaged over the
        two directions.
    """
    return cast(Tensor, _ops.chamfer_l1_distance(a, b))


def earth_movers_distance(a: Tensor, b: Tensor) -> Tensor:
    """The exact Earth Mover's distance (EMD) between pairs of point sets of equal size.

    It is differentiable in both sets, with the matching held fixed. Its cost is O(n³) for a pair.

    Args:
        a: The first set of each pair, [P, n, 3].
        b: The second set of each pair, [P, n, 3].

    Returns:
        [P]: the mean squared distance under the optimal one-to-one matching.
    """
    return cast(Tensor, _ops.earth_movers_distance(a, b))


def cheapest_assignment(costs: Tensor) -> Tensor:
    """Hungarian matching (linear sum assignment) for a batch of cost matrices.

    Args:
        costs: Finite costs, [P, n, m] with n <= m.

    Returns:
        The column for each row, int64 [P, n]. Columns are distinct, and the total cost is minimal.
    """
    return cast(Tensor, _ops.cheapest_assignment(costs))


def box_ious(a: Tensor, b: Tensor, *, from_above: bool = False) -> Tensor:
    """The intersection over union (IoU) of every pair of rotated 3D boxes.

    Args:
        a: Boxes, [A, 7].
        b: Boxes, [B, 7].
        from_above: Whether to use the bird's-eye-view (BEV) IoU, which ignores z and the heights.

    Returns:
        The IoU matrix, float64 [A, B].
    """
    return cast(Tensor, _ops.box_ious(a, b, from_above))


def paired_gious(a: Tensor, b: Tensor) -> Tensor:
    """The generalised IoU (GIoU) of corresponding rotated 3D boxes. It is differentiable.

    The enclosing box of each pair is axis-aligned.

    Args:
        a: Boxes, [P, 7].
        b: Boxes, [P, 7].

    Returns:
        The GIoU of `a[i]` and `b[i]`, [P], with the dtype of `a`.
    """
    return cast(Tensor, _ops.paired_gious(a, b))


def suppress(
    boxes: Tensor, scores: Tensor, groups: Tensor, most: float, *, from_above: bool = False
) -> Tensor:
    """Greedy non-maximum suppression (NMS) of rotated 3D boxes.

    Args:
        boxes: The boxes, [K, 7].
        scores: Their confidence scores, [K].
        groups: Their groups, such as classes, int64 [K]. NMS runs within each group.
        most: The IoU threshold. A box is dropped if its IoU with a kept box is above it.
        from_above: Whether to use the bird's-eye-view (BEV) IoU, not the 3D IoU.

    Returns:
        The indices of the kept boxes, int64, by descending score.
    """
    return cast(Tensor, _ops.suppress(boxes, scores, groups, most, from_above))


def points_in_boxes(xyz: Tensor, boxes: Tensor) -> Tensor:
    """Tests which points lie in which rotated 3D boxes. A point on a face is inside.

    Args:
        xyz: The points, [N, 3].
        boxes: The boxes, [K, 7].

    Returns:
        A mask, bool [K, N].
    """
    return cast(Tensor, _ops.points_in_boxes(xyz, boxes))
