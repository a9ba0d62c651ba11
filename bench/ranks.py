"""Compares pre-training on two ranks with one rank, and with two independent processes."""

import argparse
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from measure import Measurement, in_turns, pretraining, print_table

# For each recipe: its data, the total batch size, and the number of steps that are timed.
JOBS = {
    "umae-small": ("demo:shapes", 128, 10),
    "umae": ("demo:shapes", 64, 2),
    "msp-small": ("demo:rooms", 8, 8),
}


def train(recipe: str, ranks: int = 1, batch_divisor: int = 1) -> Measurement:
    data, batch, steps = JOBS[recipe]
    return pretraining(
        data, batch // batch_divisor, steps, "--recipe", recipe, "--threads", 1, ranks=ranks
    )


def independent(recipe: str) -> Measurement:
    """Trains two processes on half a batch each. With no communication, this is the limit."""
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(partial(train, recipe, 1), (2, 2))
    return Measurement(first.rate + second.rate, first.peak_mib)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipes", nargs="*", choices=JOBS, help="default: all")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    for recipe in arguments.recipes or JOBS:
        contenders: dict[str, Callable[[], Measurement]] = {
            "two ranks": partial(train, recipe, 2),
            "one rank": partial(train, recipe),
            "two independent processes": partial(independent, recipe),
        }
        print_table(f"pre-train {recipe}", "samples/s", in_turns(contenders, arguments.rounds))


if __name__ == "__main__":
    main()
