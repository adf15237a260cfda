"""How long the explorers take to open and to redraw: ``python benchmarks/explorer_timing.py``.

Times are CPU milliseconds, from setting a control to having the PNG. Each control is moved one
stop from its start and back. `explore` is opened without a result, so it estimates too; its moves
are those of the scale, and a new centre is timed apart.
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
    "explore, 100,000 x 100": (msvd.explore, cloud(9, 100_000, 100)),
    "explore, 5,000 x 768": (msvd.explore, cloud(9, 5000, 768)),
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


def moves(controls):
    for control in controls:
        start = control.index
        for stop in [abs(start - 1), start]:
            yield timed(setattr, control, "index", stop)[0]


def main():
    explorers.sphere_lab(n=100), msvd.explore(msvd.datasets.circle(100))  # load the libraries
    print("| Explorer | To open | A slider's move | A new centre |\n|---|---|---|---|")
    for name, (make, arguments) in CASES.items():
        opening, explorer = timed(make, *arguments())
        controls, center = explorer.controls.values(), ""
        if make is msvd.explore:
            controls = [explorer.controls["scale"]] * 3
            center = f"{np.median([timed(explorer.center_on, row)[0] for row in range(3)]):.0f}"
        move = np.median(list(moves(controls)))
        print(f"| {name} | {opening:.0f} | {move:.0f} | {center} |", flush=True)


if __name__ == "__main__":
    main()
