"""Prepares the batches of msp.py: augmentation, masks and targets. Lengths are in voxels."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from scipy.spatial import cKDTree
from torch import Tensor
from torch.nn import functional

STEPS = torch.tensor([1 << 42, 1 << 21, 1])  # the strides of x, y and z in a voxel's key
SCENE_GAP = torch.tensor([4096, 0, 0])  # a batch is one scene, with its crops side by side
CUBE, RATIO, KEYPOINTS, RADIUS, SOFTENING, NEIGHBOURS, RANGE = 5, 0.6, 2000, 4, 8, 16, 24


@dataclass
class ConvMap:
    """A sparse convolution's pairs of input and output rows, grouped by kernel offset."""

    inputs: Tensor
    outputs: Tensor
    counts: list[int]
    size: int

    def transposed(self, size: int) -> "ConvMap":
        return ConvMap(self.outputs, self.inputs, self.counts, size)


@dataclass
class Pyramid:
    features: Tensor
    queries: Tensor  # rows of the finest voxels
    within: list[ConvMap]
    down: list[ConvMap]


@dataclass
class Crop:
    xyz: Tensor
    attributes: Tensor  # colour, intensity, return number and returns
    is_hidden: Tensor
    visible: Tensor  # the indices of the visible keypoints
    hidden: Tensor


@dataclass
class Batch:
    visible: Pyramid
    whole: Pyramid
    rows: Tensor  # each keypoint's neighbours; the visible keypoints come before the hidden ones
    bins: Tensor
    context: Tensor
    echo: Tensor


def voxelise(xyz: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Returns the occupied voxels' keys and coordinates, and the index of each point's voxel."""
    keys, rows = torch.unique((xyz.long() * STEPS).sum(1), return_inverse=True)
    return keys, keys[:, None] // STEPS % (1 << 21), rows


def around(keys: Tensor, planar: bool = False) -> tuple[Tensor, Tensor]:
    """Returns each voxel's neighbour at each kernel offset, and whether it exists: [offsets, V]."""
    steps = torch.arange(-1, 2)
    window = torch.cartesian_prod(steps, steps, steps[1:2] if planar else steps)
    wanted = (window * STEPS).sum(1, keepdim=True) + keys
    rows = torch.searchsorted(keys, wanted).clamp_max_(len(keys) - 1)
    return rows, keys[rows] == wanted


def local_features(xyz: Tensor, attributes: Tensor) -> Tensor:
    colour, intensity, number, returns = attributes.split_with_sizes([3, 1, 1, 1], 1)
    columns = [colour, ~colour[:, :1].isnan(), intensity, ~intensity.isnan(), 1 / returns]
    columns += [number >= returns, ~returns.isnan(), 2 * xyz.frac() - 1]
    z = xyz[:, 2]
    gaps, places, low, cell = [], xyz, z, torch.arange(len(z))
    for factor in (1, 2, 4, 4):
        keys, places, rows = voxelise(places * torch.tensor([1 / factor, 1 / factor, 0]))
        low, cell = (
            z.new_zeros(len(keys)).scatter_reduce(0, rows, low, "amin", include_self=False),
            rows[cell],
        )
        near, exists = around(keys, planar=True)
        if factor == 1:
            high = torch.zeros_like(low).scatter_reduce(0, rows, z, "amax", include_self=False)
            below_top = high[near].masked_fill(~exists, -math.inf).amax(0)[cell] - z
        floor = low[near].masked_fill(~exists, math.nan).nanmedian(0).values
        gaps += [z - low[near].masked_fill(~exists, math.inf).amin(0)[cell], z - floor[cell]]
    heights = torch.stack([*gaps[:-1], below_top], 1)
    return torch.cat(
        [torch.cat(columns, 1).nan_to_num(), heights.sign() * (4 * heights.abs()).log1p() / 2], 1
    )


def pyramid(scenes: list[tuple[Tensor, Tensor, Tensor]]) -> Pyramid:
    """Voxelises a batch at five levels. Each crop is (points, attributes, indices of queries)."""
    keys, voxels, rows = voxelise(
        torch.cat([s[0].long() + i * SCENE_GAP for i, s in enumerate(scenes)])
    )
    features = torch.cat([local_features(xyz, attributes) for xyz, attributes, _ in scenes])
    means = (
        features.new_zeros(len(keys), 20).index_add_(0, rows, features) / rows.bincount()[:, None]
    )
    rows_of_crops = rows.split_with_sizes([len(s[0]) for s in scenes])
    result = Pyramid(
        means, torch.cat([r[s[2]] for r, s in zip(rows_of_crops, scenes, strict=True)]), [], []
    )
    for level in range(5):
        if level > 0:
            places, order = (voxels % 2 * torch.tensor([4, 2, 1])).sum(1).sort(stable=True)
            keys, voxels, rows = voxelise(voxels // 2)
            result.down.append(
                ConvMap(order, rows[order], places.bincount(minlength=8).tolist(), len(keys))
            )
        near, exists = around(keys)
        result.within.append(
            ConvMap(near[exists], exists.nonzero()[:, 1], exists.sum(1).tolist(), len(keys))
        )
    return result


def shape_context(queries: Tensor, xyz: Tensor) -> Tensor:
    pairs = cKDTree(queries).sparse_distance_matrix(cKDTree(xyz), RADIUS, output_type="ndarray")
    owners, rows, distance = (torch.from_numpy(pairs[pairs["v"] > 0][key].copy()) for key in "ijv")
    x, y, z = (xyz[rows] - queries[owners]).T
    fractions = torch.stack(
        [
            (z / distance.float()).clamp(-1, 1).acos() / math.pi,
            torch.atan2(y, x) / (2 * math.pi) % 1,
            (distance.float() / SOFTENING).log1p() / math.log1p(RADIUS / SOFTENING),
        ]
    ).clamp_max(1 - 1e-6)
    occupied = torch.zeros(len(queries), 184, dtype=torch.bool)
    for first, counts in ((0, (2, 4, 3)), (24, (4, 8, 5))):
        polar, azimuth, radial = (fractions * torch.tensor(counts)[:, None]).long()
        occupied[owners, first + (polar * counts[1] + azimuth) * counts[2] + radial] = True
    return occupied


def augmented(xyz: Tensor, attributes: Tensor) -> tuple[Tensor, Tensor]:
    angle, flip = 2 * math.pi * torch.rand(()).item(), 1 if torch.rand(()) < 0.5 else -1
    c, s = math.cos(angle), math.sin(angle)
    turn = torch.tensor([[flip * c, flip * s, 0], [-s, c, 0], [0, 0, 1]])
    xyz = (xyz - xyz.mean(0)) @ (torch.eye(3) + 0.03 * torch.randn(3, 3)) @ turn
    dropped = (torch.rand(3) < 0.2).repeat_interleave(torch.tensor([3, 1, 2]))
    attributes = attributes.masked_fill(dropped, math.nan) + functional.pad(
        0.1 * torch.randn(4), (0, 2)
    )
    return xyz - xyz.amin(0) + 256 * torch.rand(3), attributes


def masked(xyz: Tensor, attributes: Tensor) -> Crop:
    cubes, _, rows = voxelise(xyz / CUBE)
    is_hidden = (torch.randperm(len(cubes)) < round(RATIO * len(cubes)))[rows]
    keypoints = torch.randperm(len(xyz))[:KEYPOINTS].sort().values
    return Crop(
        xyz,
        attributes,
        is_hidden,
        keypoints[~is_hidden[keypoints]],
        keypoints[is_hidden[keypoints]],
    )


def collate(crops: list[Crop]) -> Batch:
    def placed(which: str) -> list[Tensor]:
        return [c.xyz[getattr(c, which)].double() + i * SCENE_GAP for i, c in enumerate(crops)]

    keypoints = torch.cat(placed("visible") + placed("hidden"))
    rows = torch.from_numpy(np.asarray(cKDTree(keypoints).query(keypoints, NEIGHBOURS)[1]))
    bins = ((keypoints[rows] - keypoints[:, None]).float() + RANGE).clamp(0, 2 * RANGE).long()
    intensity, number, returns = torch.cat([c.attributes[c.hidden, 3:] for c in crops]).T
    seen = [(~c.is_hidden, c) for c in crops]
    return Batch(
        pyramid([(c.xyz[s], c.attributes[s], (s.cumsum(0) - 1)[c.visible]) for s, c in seen]),
        pyramid([(c.xyz, c.attributes, c.hidden) for c in crops]),
        rows,
        bins + torch.arange(3) * (2 * RANGE + 1),
        torch.cat([shape_context(c.xyz[c.hidden], c.xyz) for c in crops]),
        torch.stack([intensity, 2 / returns - 1, 2 * (number / returns).clamp_max(1) - 1], 1),
    )
