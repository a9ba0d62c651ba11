"""The PyTorch reference for the recipe msp-small. It prints its speed in crops a second.

    python bench/msp.py FOLDER --voxel METRES

It is written to be fast with what PyTorch and SciPy offer on a CPU: each neighbour map is built
once, a convolution multiplies only the pairs of voxels that exist, and a worker prepares the
batches. Its tensors have the same names as ours, so a test can give both the same weights.
"""

import argparse
import copy
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import laspy
import numpy as np
import torch
from msp_data import Batch, ConvMap, Pyramid, augmented, collate, masked
from scipy.spatial import cKDTree
from scipy.stats import rankdata
from torch import Tensor, nn
from torch.nn import functional

WIDTHS = (16, 32, 48, 64, 64)
WIDTH, HEADS, BINS = 48, 4, 49
BATCH, POINTS, WARM_UP = 3, 8000, 2


class Conv(nn.Module):
    def __init__(self, kernel_volume: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(
            torch.randn(kernel_volume, inputs, outputs) / (kernel_volume * inputs) ** 0.5
        )

    def forward(self, x: Tensor, pairs: ConvMap) -> Tensor:
        runs = x.index_select(0, pairs.inputs).split_with_sizes(pairs.counts)
        products = torch.cat([run @ w for run, w in zip(runs, self.weight.unbind(), strict=True)])
        out = products.new_zeros(pairs.size, products.shape[1])
        return out.scatter_add_(0, pairs.outputs[:, None].expand_as(products), products)


class Unit(nn.Module):
    def __init__(self, kernel_volume: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.norm, self.conv = nn.BatchNorm1d(inputs, 1e-4), Conv(kernel_volume, inputs, outputs)

    def forward(self, x: Tensor, pairs: ConvMap) -> Tensor:
        return self.conv.forward(self.norm(x).relu_(), pairs)


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.first, self.second = Unit(27, inputs, outputs), Unit(27, outputs, outputs)
        self.project = nn.Identity() if inputs == outputs else nn.Linear(inputs, outputs, False)

    def forward(self, x: Tensor, pairs: ConvMap) -> Tensor:
        return self.second.forward(self.first(x, pairs), pairs).add(self.project(x))


class Level(nn.Module):
    def __init__(self, width: int, coarser: int) -> None:
        super().__init__()
        self.before = nn.ModuleList([Block(width, width)])
        if coarser:
            self.down, self.up = Unit(8, width, coarser), Unit(8, coarser, width)
            self.after = nn.ModuleList([Block(2 * width, width)])


class UNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem, self.norm = Conv(27, 20, WIDTHS[0]), nn.BatchNorm1d(WIDTHS[0], 1e-4)
        self.parts = [Level(*pair) for pair in zip(WIDTHS, (*WIDTHS[1:], 0), strict=True)]
        self.levels = nn.ModuleList(self.parts)

    def forward(self, voxels: Pyramid) -> Tensor:
        """Returns the features of the voxels in `voxels.queries`, [Q, WIDTHS[0]]."""
        x, skips = self.stem(voxels.features, voxels.within[0]), []
        for i, level in enumerate(self.parts):
            skips.append(x := level.before[0](x, voxels.within[i]))
            if i < len(voxels.down):
                x = level.down(x, voxels.down[i])
        for i in reversed(range(len(voxels.down))):
            up = self.parts[i].up(x, voxels.down[i].transposed(len(skips[i])))
            x = self.parts[i].after[0](torch.cat([skips[i], up], 1), voxels.within[i])
        return functional.relu(self.norm(x)).index_select(0, voxels.queries)


class LocalLayer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tables = nn.Parameter(0.02 * torch.randn(3, 3, BINS, WIDTH // 3))
        self.qkv, self.out = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.widen, self.narrow = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(2 * WIDTH, WIDTH)
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)

    def forward(self, x: Tensor, queries: Tensor, rows: Tensor, bins: Tensor) -> Tensor:
        """Applies local attention with relative position encodings, and returns [Q, WIDTH].

        `queries` [Q] indexes the queries in x, `rows` [Q, k] their neighbours, and `bins`
        [Q, k, 3] the position tables.
        """

        def gathered(values: Tensor, index: Tensor) -> Tensor:
            return values.index_select(0, index.flatten()).view(*rows.shape, -1, HEADS)

        q, k, v = self.qkv(x).chunk(3, 1)
        q, k, v = q[queries].view(len(rows), 1, -1, HEADS), gathered(k, rows), gathered(v, rows)
        rq, rk, rv = (gathered(table.flatten(0, 1), bins) for table in self.tables)
        logits = torch.addcmul(q * (k + rq), k, rk).sum(2, keepdim=True) * (HEADS / WIDTH) ** 0.5
        x = self.norm1(x[queries] + self.out((logits.softmax(1) * (v + rv)).sum(1).flatten(1)))
        result: Tensor = self.norm2(x + self.narrow(self.widen(x).relu()))
        return result


class Decoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.mask_token = nn.Parameter(0.02 * torch.randn(WIDTH))
        self.project = nn.Linear(WIDTHS[0], WIDTH)
        self.blocks = nn.ModuleList([LocalLayer(), LocalLayer()])

    def forward(self, features: Tensor, batch: Batch) -> Tensor:
        x = torch.cat([self.project(features), self.mask_token.expand(len(batch.echo), -1)])
        all_rows = torch.arange(len(x))
        for block, queries in zip(self.blocks, (all_rows, all_rows[len(features) :]), strict=True):
            x = block(x, queries, batch.rows[queries], batch.bins[queries])
        return x


class ShapePrediction(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder, self.decoder = UNet(), Decoder()
        self.teacher = nn.ModuleDict({"encoder": copy.deepcopy(self.encoder)}).requires_grad_(False)
        self.predictor = nn.Linear(WIDTH, 184 + 3 + WIDTHS[0])

    def forward(self, batch: Batch) -> Tensor:
        with torch.no_grad():
            teacher_features = self.teacher["encoder"](batch.whole)
        predicted = self.predictor(self.decoder(self.encoder(batch.visible), batch)).float()
        context, echo, deep = predicted.split_with_sizes([184, 3, WIDTHS[0]], 1)
        known = ~batch.echo.isnan()
        squares = ((echo - batch.echo.nan_to_num()) * known).square().sum(1)
        loss: Tensor = (
            functional.binary_cross_entropy_with_logits(context, batch.context.float())
            + (squares / known.sum(1).clamp_min(1)).sum() / known.any(1).sum().clamp_min(1)
            + (1 - functional.cosine_similarity(deep, teacher_features.float())).mean()
        )
        return loss


class Crops(torch.utils.data.IterableDataset[Batch]):
    def __init__(self, folder: Path, voxel: float) -> None:
        self.scans = []
        for las in map(laspy.read, sorted(folder.glob("*.la[sz]"))):
            xyz = (las.xyz - las.xyz.min(0)) / voxel
            ranks = 2 * rankdata(las.intensity) / len(xyz) - 1
            fields = np.c_[
                np.full((len(xyz), 3), np.nan), ranks, las.return_number, las.number_of_returns
            ]
            self.scans.append(
                (cKDTree(xyz[:, :2]), torch.tensor(xyz).float(), torch.tensor(fields).float())
            )

    def __iter__(self) -> Iterator[Batch]:
        rng = np.random.default_rng(0)
        while True:
            crops = []
            for tree, xyz, fields in (
                self.scans[i] for i in rng.integers(len(self.scans), size=BATCH)
            ):
                rows = tree.query(tree.data[rng.integers(tree.n)], POINTS)[1]
                crops.append(masked(*augmented(xyz[rows], fields[rows])))
            yield collate(crops)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of LAS or LAZ files")
    parser.add_argument("--voxel", type=float, required=True)
    parser.add_argument("--steps", type=int, default=10)
    parser.add_argument("--bf16", action="store_true")
    parser.add_argument("--workers", type=int, default=1)
    arguments = parser.parse_args()
    model = ShapePrediction()
    trainable = [p for p in model.parameters() if p.requires_grad]
    optimiser = torch.optim.AdamW(trainable, 5e-3, weight_decay=0.05, fused=True)
    crops = Crops(arguments.folder, arguments.voxel)
    ends = [time.perf_counter()]
    for batch in torch.utils.data.DataLoader(crops, None, num_workers=arguments.workers):
        with torch.autocast("cpu", torch.bfloat16, enabled=arguments.bf16):
            loss = model(batch)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        with torch.no_grad():
            torch._foreach_lerp_(
                list(model.teacher.parameters()), list(model.encoder.parameters()), 0.01
            )
        ends.append(time.perf_counter())
        if len(ends) > WARM_UP + arguments.steps:
            break
    print(f"pretrain {BATCH / median(np.diff(ends)[WARM_UP:]):.2f} crops/s")


if __name__ == "__main__":
    main()
