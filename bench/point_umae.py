#!/usr/bin/env python3
"""Point-UMAE in plain PyTorch: the reference for our speed, accuracy and gradients.

    point_umae.py speed --preset paper --batch 32 [--bf16] [--compile]
    point_umae.py learn DATA_DIR --preset small --epochs 30 [--bf16]

DATA_DIR holds {train,test}_{points,labels}.npy. Needs torch, numpy and scikit-learn.
It follows the paper, but has no drop path, and its probe standardises [max, mean] features.
"""

import argparse
import math
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn


@dataclass(frozen=True)
class Preset:
    points: int
    patches: tuple[int, ...]
    neighbours: tuple[int, ...]
    dims: tuple[int, ...]
    embed: tuple[int, int, int]
    heads: int
    depth: int = 2
    decoder_depth: int = 2
    mask_ratio: float = 0.75


PRESETS = {
    "paper": Preset(
        2048, (128, 64, 32), (32, 8, 4), (384, 576, 768), (128, 256, 512), heads=6
    ),
    "small": Preset(
        1024, (64, 32, 16), (32, 4, 4), (96, 128, 192), (32, 64, 128), heads=4, depth=1
    ),
}


def gather(values: Tensor, index: Tensor) -> Tensor:
    batch = torch.arange(len(values), device=values.device).view(
        -1, *[1] * (index.dim() - 1)
    )
    return values[batch, index]


def farthest_points(xyz: Tensor, count: int) -> Tensor:
    axes = xyz.transpose(1, 2).contiguous()
    nearest = torch.full_like(xyz[..., 0], math.inf)
    picks = [torch.zeros(len(xyz), dtype=torch.long, device=xyz.device)]
    for _ in range(count - 1):
        last = gather(xyz, picks[-1]).unsqueeze(2)
        nearest = torch.minimum(nearest, (axes - last).square().sum(1))
        picks.append(nearest.argmax(1))
    return torch.stack(picks, 1)


def knn(queries: Tensor, xyz: Tensor, k: int) -> tuple[Tensor, Tensor]:
    return torch.cdist(queries, xyz).topk(k, largest=False, sorted=False)


def chamfer(a: Tensor, b: Tensor) -> Tensor:
    squared = (a.unsqueeze(-2) - b.unsqueeze(-3)).square().sum(-1)
    return squared.min(-1).values.mean() + squared.min(-2).values.mean()


def plan_scales(
    centres: Tensor, preset: Preset, keep: float
) -> list[dict[str, Tensor]]:
    """Centres, merge groups and interpolation weights of each scale, finest first."""
    scales = [{"centres": centres}]
    for patches, k in zip(preset.patches[1:], preset.neighbours[1:]):
        fine = scales[-1]["centres"]
        coarse = gather(fine, farthest_points(fine, round(patches * keep)))
        distance, sources = knn(fine, coarse, 3)
        weights = 1 / (distance.square() + 1e-8)
        weights = weights / weights.sum(-1, keepdim=True)
        scales.append(
            {
                "centres": coarse,
                "groups": knn(coarse, fine, k)[1],
                "sources": sources,
                "weights": weights,
            }
        )
    return scales


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, outputs)
    )


def point_mlp(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, hidden),
        nn.BatchNorm1d(hidden),
        nn.ReLU(),
        nn.Linear(hidden, outputs),
    )


class MiniPointNet(nn.Module):
    def __init__(self, widths: tuple[int, int, int], dim: int):
        super().__init__()
        self.local = point_mlp(3, widths[0], widths[1])
        self.fused = point_mlp(2 * widths[1], widths[2], dim)

    def forward(self, patches: Tensor) -> Tensor:
        batch, count, k, _ = patches.shape
        local = self.local(patches.reshape(-1, 3)).view(batch * count, k, -1)
        both = torch.cat(
            [local.max(1, keepdim=True).values.expand_as(local), local], -1
        )
        return self.fused(both.flatten(0, 1)).view(batch, count, k, -1).max(2).values


class Block(nn.Module):
    def __init__(self, dim: int, heads: int):
        super().__init__()
        self.heads = heads
        self.norm1, self.norm2 = nn.LayerNorm(dim), nn.LayerNorm(dim)
        self.qkv, self.proj = nn.Linear(dim, 3 * dim, bias=False), nn.Linear(dim, dim)
        self.mlp = mlp(dim, 4 * dim, dim)

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = (
            self.qkv(self.norm1(x))
            .unflatten(-1, (3, self.heads, -1))
            .permute(2, 0, 3, 1, 4)
        )
        x = x + self.proj(
            F.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)
        )
        return x + self.mlp(self.norm2(x))


class Stage(nn.Module):
    def __init__(self, dim: int, heads: int, depth: int):
        super().__init__()
        self.position = mlp(3, 128, dim)
        self.blocks = nn.ModuleList(Block(dim, heads) for _ in range(depth))

    def forward(self, x: Tensor, centres: Tensor) -> Tensor:
        position = self.position(centres)
        for block in self.blocks:
            x = block(x + position)
        return x


class Fuse(nn.Module):
    def __init__(self, inputs: int, dim: int):
        super().__init__()
        self.project = nn.Sequential(
            nn.Linear(inputs, dim), nn.BatchNorm1d(dim), nn.GELU()
        )
        self.residual = nn.Sequential(
            nn.Linear(dim, dim),
            nn.BatchNorm1d(dim),
            nn.GELU(),
            nn.Linear(dim, dim),
            nn.BatchNorm1d(dim),
        )

    def forward(self, x: Tensor) -> Tensor:
        y = self.project(x.flatten(0, 1))
        return F.gelu(y + self.residual(y)).unflatten(0, x.shape[:2])


class Encoder(nn.Module):
    def __init__(self, preset: Preset):
        super().__init__()
        dims, steps = preset.dims, list(zip(preset.dims, preset.dims[1:]))
        self.embed = MiniPointNet(preset.embed, dims[0])
        self.down = nn.ModuleList(Stage(d, preset.heads, preset.depth) for d in dims)
        self.up = nn.ModuleList(Stage(d, preset.heads, preset.depth) for d in dims[:-1])
        self.merge = nn.ModuleList(
            point_mlp(fine, coarse, coarse) for fine, coarse in steps
        )
        self.fuse = nn.ModuleList(Fuse(fine + coarse, fine) for fine, coarse in steps)
        self.norm = nn.LayerNorm(dims[0])

    def forward(self, patches: Tensor, scales: list[dict[str, Tensor]]) -> Tensor:
        skips = [self.down[0](self.embed(patches).float(), scales[0]["centres"])]
        for merge, stage, scale in zip(self.merge, self.down[1:], scales[1:]):
            groups = gather(skips[-1], scale["groups"])
            merged = (
                merge(groups.flatten(0, 2)).unflatten(0, groups.shape[:3]).max(2).values
            )
            skips.append(stage(merged.float(), scale["centres"]))
        x = skips[-1]
        for i in reversed(range(len(self.up))):
            coarse = scales[i + 1]
            spread = (
                gather(x, coarse["sources"]) * coarse["weights"].unsqueeze(-1)
            ).sum(2)
            x = self.up[i](
                self.fuse[i](torch.cat([skips[i], spread], -1)).float(),
                scales[i]["centres"],
            )
        return self.norm(x)


class PointUMAE(nn.Module):
    def __init__(self, preset: Preset):
        super().__init__()
        dim = preset.dims[0]
        self.encoder = Encoder(preset)
        self.mask_token = nn.Parameter(torch.randn(dim) * 0.02)
        self.decoder = Stage(dim, preset.heads, preset.decoder_depth)
        self.head = nn.Sequential(
            nn.LayerNorm(dim), nn.Linear(dim, 3 * preset.neighbours[0])
        )
        for module in self.modules():
            if isinstance(module, nn.Linear):
                nn.init.trunc_normal_(module.weight, std=0.02)
                if module.bias is not None:
                    nn.init.zeros_(module.bias)

    def forward(
        self, patches: Tensor, centres: Tensor, scales: list[dict[str, Tensor]]
    ) -> Tensor:
        """Reconstruction loss; the first patches are the visible ones."""
        visible = scales[0]["centres"].shape[1]
        tokens = self.encoder(patches[:, :visible], scales)
        masks = self.mask_token.expand(len(tokens), patches.shape[1] - visible, -1)
        decoded = self.decoder(torch.cat([tokens, masks], 1), centres)[:, visible:]
        return chamfer(
            self.head(decoded).float().unflatten(-1, (-1, 3)), patches[:, visible:]
        )


def patchify(
    xyz: Tensor, preset: Preset, mask_ratio: float
) -> tuple[Tensor, Tensor, list[dict[str, Tensor]]]:
    centres = gather(xyz, farthest_points(xyz, preset.patches[0]))
    if mask_ratio:
        centres = gather(centres, torch.rand_like(centres[..., 0]).argsort(1))
    patches = gather(
        xyz, knn(centres, xyz, preset.neighbours[0])[1]
    ) - centres.unsqueeze(2)
    visible = round(preset.patches[0] * (1 - mask_ratio))
    return patches, centres, plan_scales(centres[:, :visible], preset, 1 - mask_ratio)


class Trainer:
    def __init__(self, args: argparse.Namespace):
        self.args, self.preset = args, PRESETS[args.preset]
        self.model = PointUMAE(self.preset).to(args.device)
        self.loss = torch.compile(self.model) if args.compile else self.model
        groups = [
            {
                "params": [p for p in self.model.parameters() if p.dim() > 1],
                "weight_decay": 0.05,
            },
            {
                "params": [p for p in self.model.parameters() if p.dim() <= 1],
                "weight_decay": 0.0,
            },
        ]
        self.optimizer = torch.optim.AdamW(groups, lr=args.lr, fused=True)

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.args.device, torch.bfloat16, enabled=self.args.bf16)

    def step(self, xyz: Tensor) -> float:
        xyz = xyz.to(self.args.device)
        scale, shift = torch.rand(2, len(xyz), 1, 3, device=xyz.device)
        batch = patchify(
            xyz * (2 / 3 + scale * 5 / 6) + (shift * 0.4 - 0.2),
            self.preset,
            self.preset.mask_ratio,
        )
        with self.autocast():
            loss = self.loss(*batch)
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return loss.item()

    @torch.no_grad()
    def embed(self, clouds: Tensor) -> np.ndarray:
        self.model.eval()
        rows = []
        for xyz in clouds.split(self.args.batch):
            patches, _, scales = patchify(xyz.to(self.args.device), self.preset, 0)
            with self.autocast():
                tokens = self.model.encoder(patches, scales).float()
            rows.append(torch.cat([tokens.max(1).values, tokens.mean(1)], 1).cpu())
        self.model.train()
        return torch.cat(rows).numpy()


def speed(args: argparse.Namespace) -> None:
    trainer = Trainer(args)
    xyz = F.normalize(torch.randn(args.batch, trainer.preset.points, 3), dim=-1)
    for name, work in (("embed", trainer.embed), ("pretrain", trainer.step)):
        seconds = []
        for _ in range(2 + args.steps):
            start = time.perf_counter()
            work(xyz)
            seconds.append(time.perf_counter() - start)
        print(f"{name} {args.batch / float(np.median(seconds[2:])):.1f} shapes/s")


def learn(args: argparse.Namespace) -> None:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    def load(split: str) -> tuple[Tensor, np.ndarray]:
        points = np.load(args.data / f"{split}_points.npy").astype(np.float32)
        return torch.from_numpy(points / np.abs(points).max()), np.load(
            args.data / f"{split}_labels.npy"
        )

    def probe() -> float:
        svm = make_pipeline(StandardScaler(), SVC(kernel="linear", C=0.03))
        return 100 * svm.fit(trainer.embed(train), train_labels).score(
            trainer.embed(test), test_labels
        )

    (train, train_labels), (test, test_labels) = load("train"), load("test")
    trainer = Trainer(args)
    total = args.epochs * (len(train) // args.batch)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        trainer.optimizer,
        lambda i: min(
            (i + 1) / (0.05 * total), 0.5 + 0.5 * math.cos(math.pi * i / total)
        ),
    )
    with (
        torch.no_grad()
    ):  # an untrained control is only fair once its batch norms have seen the data
        for index in torch.randperm(len(train)).split(args.batch):
            trainer.model(
                *patchify(
                    train[index].to(args.device),
                    trainer.preset,
                    trainer.preset.mask_ratio,
                )
            )
    print(f"untrained: linear SVM {probe():.1f}%", flush=True)
    for epoch in range(1, args.epochs + 1):
        start, losses = time.perf_counter(), []
        for index in torch.randperm(len(train)).split(args.batch)[
            : len(train) // args.batch
        ]:
            losses.append(trainer.step(train[index]))
            schedule.step()
        line = f"epoch {epoch}: Chamfer x1000 {1000 * np.mean(losses):.2f}, {time.perf_counter() - start:.0f} s"
        print(
            line
            + (
                f", linear SVM {probe():.1f}%"
                if epoch % 10 == 0 or epoch == args.epochs
                else ""
            ),
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("job", choices=["speed", "learn"])
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--preset", choices=PRESETS, default="small")
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--steps", type=int, default=5)
    parser.add_argument("--epochs", type=int, default=30)
    parser.add_argument("--lr", type=float, default=1e-3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--bf16", action="store_true")
    parser.add_argument("--compile", action="store_true")
    arguments = parser.parse_args()
    torch.manual_seed(arguments.seed)
    {"speed": speed, "learn": learn}[arguments.job](arguments)
