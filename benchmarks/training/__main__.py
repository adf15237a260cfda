"""Rebuild the default rule's three readers from the simulator. Needs the `train` extra.

Every cloud and every network has a fixed seed. No benchmark and no real data take part.
"""

import argparse
from collections.abc import Callable

from joblib import Parallel, delayed
from tqdm import tqdm

from benchmarks.training import held_out, readers
from benchmarks.training.examples import Batch, cloud_examples
from benchmarks.training.point_examples import piece_examples, point_examples

# In order, since each reader's examples are made with those before it. For each: its examples, the
# number of clouds, the widths of the hidden layers, the epochs and the number of networks.
PLANS = {
    "cloud": (cloud_examples, 90_000, (128, 64), 14, 4),
    "point": (point_examples, 800, (48, 24), 12, 2),
    "piece": (piece_examples, 1600, (24, 12), 8, 3),
}


def simulate(make: Callable[[int], Batch], seeds: range, n_jobs: int) -> Batch:
    """The examples from the clouds of some seeds, in order."""
    parts = Parallel(n_jobs, return_as="generator")(map(delayed(make), seeds))
    names, examples = [], []
    for columns, part in tqdm(parts, make.__name__, len(seeds)):
        names = columns
        examples += part
    return names, examples


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.training", description=__doc__)
    parser.add_argument("--readers", nargs="+", choices=PLANS, default=list(PLANS))
    parser.add_argument("--jobs", type=int, default=2, help="default: 2")
    parser.add_argument(
        "--hold-out", action="store_true", help="also test on families left out of training"
    )
    options = parser.parse_args()
    for name in [name for name in PLANS if name in options.readers]:
        make, n_clouds, *plan = PLANS[name]
        names, examples = simulate(make, range(n_clouds), options.jobs)
        readers.save(readers.train(names, examples, *plan, n_jobs=options.jobs), name)
        if options.hold_out and name == "cloud":
            print(held_out.report((names, examples), plan[0], options.jobs))


if __name__ == "__main__":
    main()
