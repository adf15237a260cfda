"""Fit the constants of `theory.planning` on some spheres, and score its verdicts on others.

Run ``python benchmarks/fit_planning.py``. It prints freshly fitted constants, to compare with
``planning.FITTED``, then the scores of ``planning.FITTED`` that docs/bounds.md quotes.
"""

from itertools import product

import numpy as np
from scipy.optimize import least_squares

from theory import _sampling, planning

FIT_DIMENSIONS = (1, 2, 4, 6, 9, 14, 20)
TEST_DIMENSIONS = (3, 5, 8, 12, 23, 47)
LOW_DIMENSIONS = (1, 2)  # the hardest for the model; scored apart, since the fit has seen these k
STEP = 2**0.5  # between neighbouring cells of the test grid, in sigma or in n
MAX_STEPS = 20  # a boundary farther off than this is taken as an error in the grid
PROBABILITIES = (0.5, planning.PROBABILITY, 0.95)


def measure(sphere: dict, rng: np.random.Generator, draws: int) -> tuple[np.ndarray, np.ndarray]:
    """Radii chosen without the model, from nearly empty balls to nearly full, and their chances."""
    k, D, n, sigma, curvature = (sphere[key] for key in ("k", "D", "n", "sigma", "curvature"))
    X = _sampling.noisy(rng, _sampling.sphere(rng, 8000, k + 1) / curvature, D, sigma)
    small = np.geomspace(min(2 * k / n, 0.1), 0.2, 7, endpoint=False)
    distances = np.linalg.norm(X[::2] - X[1::2], axis=1)
    radii = np.quantile(distances, [*small, *np.linspace(0.2, 0.9, 11)])
    return radii, planning.simulate(radii, **sphere, draws=draws, random_state=rng)


def fit(rng: np.random.Generator, spheres: int = 600) -> planning.Constants:
    """Least squares between predicted and simulated chances, over random spheres and all radii."""

    def log_uniform(low: float, high: float) -> float:
        return np.exp(rng.uniform(np.log(low), np.log(high)))

    cells = []
    for k in rng.choice(FIT_DIMENSIONS, spheres):
        D, n = k + int(log_uniform(1, 200)), int(log_uniform(5 * (k + 1), 3000))
        sigma = log_uniform(0.05, 1.2) * np.sqrt(min(1, n / D) / (k + 1))
        sphere = {"k": k, "D": D, "n": n, "sigma": sigma, "curvature": 1}
        cells.append((sphere, *measure(sphere, rng, draws=40)))

    def errors(values: np.ndarray) -> np.ndarray:
        constants = planning.Constants(*values)
        return np.ravel([planning.predict(r, **s, constants=constants) - p for s, r, p in cells])

    start = np.ones(len(planning.Constants._fields))
    most = planning.Constants(*np.inf * start)._replace(boundedness=2)  # a variance is positive
    best = least_squares(errors, start, bounds=(0, most), ftol=1e-5)
    return planning.Constants(*best.x.round(2).tolist())


def straddle(sphere: dict, name: str, factor: float, rng: np.random.Generator) -> list[tuple]:
    """Step one parameter until the simulated verdict flips; keep two cells on either side."""

    def moved(step: int) -> dict:
        return sphere | {name: type(sphere[name])(sphere[name] * factor**step)}

    def feasible(step: int) -> bool:
        return measure(moved(step), rng, draws=20)[1].max() >= planning.PROBABILITY

    if feasible(0):
        first_bad = next(step for step in range(1, MAX_STEPS) if not feasible(step))
    else:
        first_bad = next(step for step in range(0, -MAX_STEPS, -1) if feasible(step - 1))
    # Fresh draws, so that the luck that placed the boundary does not also decide the verdicts.
    spheres = map(moved, range(first_bad - 2, first_bad + 2))
    return [(cell, *measure(cell, rng, draws=100)) for cell in spheres]


def grid(dimensions: tuple[int, ...], rng: np.random.Generator) -> list[list[tuple]]:
    """Rows of four cells that cross the simulated boundary, along sigma and along n."""
    rows = []
    for k, (spare, curvature) in product(dimensions, [(2, 1), (25, 0.25), (120, 3)]):
        unit = 1 / (curvature * (k + 1) ** 0.5)  # the sphere's own spread in one coordinate
        sphere = {"k": k, "D": k + 1 + spare, "curvature": curvature}
        for points in (80, 200):
            start = sphere | {"n": points * (k + 1), "sigma": rng.uniform(0.3, 0.6) * unit}
            rows.append(straddle(start, "sigma", STEP, rng))
        for noise in (0.05, 0.35):
            start = sphere | {"n": int(rng.uniform(20, 40) * (k + 1)), "sigma": noise * unit}
            rows.append(straddle(start, "n", 1 / STEP, rng))
    return rows


def score(rows: list[list[tuple]]) -> None:
    cells = [cell for row in rows for cell in row]
    simulated = np.array([chances.max() for _, _, chances in cells])
    plans = [planning.plan(**sphere) for sphere, _, _ in cells]
    predicted = np.array([plan.best_probability for plan in plans])
    for p in PROBABILITIES:
        agree = ((simulated >= p) == (predicted >= p)).reshape(-1, 4)
        print(
            f"  probability {p}: verdicts agree in {agree.sum()} of {agree.size} cells "
            f"({agree.mean():.1%}); {np.mean(simulated >= p):.0%} are feasible"
        )
        if p == planning.PROBABILITY:
            print(
                f"    in the two cells of a row that touch the boundary: {agree[:, 1:3].mean():.1%}"
            )
    inside, good = [], []
    for plan, (_, radii, chances) in zip(plans, cells, strict=True):
        low, high = plan.good_radii or (np.inf, 0)
        inside.extend((low <= radii) & (radii <= high))
        good.extend(chances >= planning.PROBABILITY)
    both = np.sum(np.logical_and(inside, good))
    print(
        f"  radii: {both / np.sum(inside):.1%} of those predicted good are good, "
        f"and {both / np.sum(good):.1%} of the good ones are predicted"
    )


if __name__ == "__main__":
    print(fit(np.random.default_rng(0)), flush=True)
    for seed, dimensions in enumerate([TEST_DIMENSIONS, LOW_DIMENSIONS], start=3):
        print(f"k in {dimensions}:", flush=True)
        score(grid(dimensions, np.random.default_rng(seed)))
