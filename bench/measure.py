"""Helpers for the benchmarks: running implementations in turns, and printing their medians."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = ROOT / "build" / "pointveil"
NATIVE = ROOT / "build" / "pointveil_bench"


@dataclass(frozen=True)
class Measurement:
    rate: float  # items a second
    peak_mib: float


def run(*command: object, env: Mapping[str, str] | None = None) -> tuple[str, float]:
    """Runs a command, and returns its output and its peak resident memory in MiB."""
    # torch.compile needs the environment's C++ compiler.
    tools = Path(sys.executable).parent
    environment = (
        os.environ | {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"} | dict(env or {})
    )
    words = [str(word) for word in command]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=environment
    ) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(words)} failed:\n{output}")
    return output, usage.ru_maxrss / 1024


def pretraining(
    data: object,
    batch: int,
    steps: int,
    *options: object,
    env: Mapping[str, str] | None = None,
    ranks: int = 1,
) -> Measurement:
    """Measures samples a second in the median step after two warm-up steps, with data loading."""
    with tempfile.TemporaryDirectory() as folder:
        length = ("--batch", batch, "--steps", 2 + steps)
        launcher = ("mpirun", "-n", ranks, "--allow-run-as-root") if ranks > 1 else ()
        peak = run(
            *launcher, PROGRAM, "pretrain", data, *length, *options, "--out", folder, env=env
        )[1]
        rows = (Path(folder) / "metrics.jsonl").read_text().splitlines()[2:]
    return Measurement(batch / median(json.loads(row)["seconds"] for row in rows), peak)


def in_turns(
    contenders: Mapping[str, Callable[[], Measurement]], rounds: int
) -> dict[str, list[Measurement]]:
    """Runs every contender once a round, so that changes in machine load affect all alike."""
    results: dict[str, list[Measurement]] = {name: [] for name in contenders}
    for turn in range(1, rounds + 1):
        for name, measure in contenders.items():
            results[name].append(measure())
            print(f"round {turn}, {name}: {results[name][-1].rate:.4g}/s", file=sys.stderr)
    return results


def format_rate(rate: float) -> str:
    return f"{rate:,.0f}" if rate >= 100 else f"{rate:.3g}"


def print_table(title: str, unit: str, results: Mapping[str, Sequence[Measurement]]) -> None:
    """Prints a Markdown table. Speed-ups are those of the first contender, which is ours."""
    print(f"\n| {title} | {unit}: median (range) | ours is | peak MiB |\n|---|---|---|---|")
    ours = median(m.rate for m in next(iter(results.values())))
    for name, measurements in results.items():
        rates = [m.rate for m in measurements]
        print(
            f"| {name} | {format_rate(median(rates))} "
            f"({format_rate(min(rates))}-{format_rate(max(rates))}) "
            f"| {ours / median(rates):.2f}x | {median(m.peak_mib for m in measurements):.0f} |",
            flush=True,
        )
