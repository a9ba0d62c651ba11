"""Two ranks of one thread against one, beside what the machine gives two unconnected processes."""

import argparse
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from measure import Measurement, in_turns, pretraining, print_table

# recipe: its data, the whole batch, and the steps that are timed
JOBS = {
    "umae-small": ("demo:shapes", 128, 10),
    "umae": ("demo:shapes", 64, 2),
    "msp-small": ("demo:rooms", 8, 8),
}


def train(recipe: str, ranks: int = 1, share: int = 1) -> Measurement:
    data, batch, steps = JOBS[recipe]
    return pretraining(data, batch // share, steps, "--recipe", recipe, "--threads", 1, ranks=ranks)


def unconnected(recipe: str) -> Measurement:
    """Each trains on half the batch. No exchange of gradients can be quicker than none."""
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
            "two unconnected processes": partial(unconnected, recipe),
        }
        print_table(f"pre-train {recipe}", "samples/s", in_turns(contenders, arguments.rounds))


if __name__ == "__main__":
    main()
