"""How long the explorers take to open and to redraw: ``python benchmarks/explorer_timing.py``.

Times are CPU milliseconds, from setting a control to having the PNG. Each control is moved one
stop from its start and back, three times. The limits are 150 ms for `explore` and 500 ms for a
laboratory, which draws a new sample.
"""

import time

import numpy as np
from scipy import sparse

import msvd
from msvd import explorers


def cloud(k, n, D):
    return lambda: (msvd.datasets.sphere(k, n, D=D, sigma=0.1 / np.sqrt(D)),)


CASES = {
    "sphere_lab": (explorers.sphere_lab, tuple),
    "curvature_lab": (explorers.curvature_lab, tuple),
    "random_matrix_lab": (explorers.random_matrix_lab, tuple),
    "explore, 1,000 x 100": (msvd.explore, cloud(9, 1000, 100)),
    "explore, 10,000 x 784": (msvd.explore, cloud(9, 10_000, 784)),
    "explore, 100,000 x 20": (msvd.explore, cloud(3, 100_000, 20)),
    "explore, 1,000,000 x 20": (msvd.explore, cloud(3, 1_000_000, 20)),
    "explore, sparse 20,000 x 100,000": (
        msvd.explore,
        lambda: (sparse.random_array((20_000, 100_000), density=5e-4, rng=0),),
    ),
}


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return 1000 * (time.process_time() - start), result


def redraws(explorer):
    for control in explorer.controls.values():
        name = "index" if hasattr(control, "index") else "value"
        start = getattr(control, name)
        other = abs(start - 1) if name == "index" else not start
        for stop in [other, start] * 3:
            yield timed(setattr, control, name, stop)[0]


def main():
    print("| explorer | to open | median redraw | slowest redraw |\n|---|---|---|---|")
    for name, (make, arguments) in CASES.items():
        opening, explorer = timed(make, *arguments())
        times = list(redraws(explorer))
        print(f"| {name} | {opening:.0f} | {np.median(times):.0f} | {max(times):.0f} |", flush=True)


if __name__ == "__main__":
    main()
