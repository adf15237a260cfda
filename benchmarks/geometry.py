"""The figures of docs/geometry.md: ``python benchmarks/geometry.py``, about a minute of CPU.

The thresholds of `local_geometry` were chosen on seed 0 of other shapes and sizes: spheres, the
default torus, the patches [2] and [1, -2], and three other ellipsoids.
"""

import time

import numpy as np
from numpy.linalg import norm

import msvd
from msvd import datasets
from msvd.geometry import find_outliers, local_geometries

SEEDS = (101, 102, 103)
POINTS = 20  # for each seed


def level_set(gradient, hessian):
    """The principal curvatures of a level set at a point, increasing."""

    def curvatures(x):
        tangent = np.linalg.svd(gradient(x)[None])[2][1:]
        return np.linalg.eigvalsh(tangent @ hessian(x) @ tangent.T) / norm(gradient(x))

    return curvatures


def sphere(k, n, R=1):
    return lambda **o: datasets.sphere(k, n, radius=R, **o), lambda x: np.full(k, 1 / R)


def ellipsoid(axes, n):
    weights = 1 / np.square(axes)
    truth = level_set(lambda x: weights * x, lambda x: np.diag(weights))
    return lambda **o: datasets.ellipsoid(axes, n, **o), truth


def quadric(curvatures, n):
    weights = np.append(curvatures, 0)
    truth = level_set(lambda x: np.append(curvatures * x[:-1], -1), lambda x: np.diag(weights))
    return lambda **o: datasets.quadric_patch(curvatures, n, **o), truth


def torus(n, major=3, minor=0.8):
    def truth(x):
        return np.array([1 - major / norm(x[:2]), 1]) / minor

    return lambda **o: datasets.torus(n, major=major, minor=minor, **o), truth


CASES = [
    ("3-sphere of radius 2, n = 5000", sphere(3, 5000, 2), 40, 0.01),
    ("9-sphere, n = 1000", sphere(9, 1000), 100, 0.1),
    ("torus (3, 0.8), n = 5000", torus(5000), 3, 0),
    ("torus (3, 0.8), n = 5000", torus(5000), 40, 0.01),
    ("torus (3, 0.8), n = 5000", torus(5000), 40, 0.05),
    ("saddle (1, -1), n = 5000", quadric([1, -1], 5000), 3, 0),
    ("saddle (1, -1), n = 5000", quadric([1, -1], 5000), 40, 0.01),
    ("saddle (1, 0.5, -1), n = 5000", quadric([1, 0.5, -1], 5000), 40, 0.01),
    ("ellipsoid (1, 2, 3), n = 2000", ellipsoid([1, 2, 3], 2000), 20, 0.02),
    ("ellipsoid (1, 1, 1, 2, 2), n = 5000", ellipsoid([1, 1, 1, 2, 2], 5000), 20, 0.01),
]


def accuracy():
    print("| Shape | D | sigma | Median error | 90% below | Within 3 x `error` | Mean curvature |")
    for name, (draw, truth), D, sigma in CASES:
        rows = []
        for seed in SEEDS:
            X = draw(D=D, sigma=sigma, random_state=seed)
            clean = draw(random_state=seed)[:POINTS]
            for x, patch in zip(clean, local_geometries(X, X[:POINTS]), strict=True):
                found, true = patch.principal_curvatures[::-1], truth(x)
                miss = min(norm(found - true), norm(found[::-1] + true))
                rows.append([miss / norm(true), miss <= 3 * patch.error, found.mean()])
        errors, within, mean = np.transpose(rows)
        figures = [f"{x:.1%}" for x in np.quantile(errors, [0.5, 0.9])]
        curvature = f"{np.median(mean):.4f}" if "sphere" in name else ""
        print("", name, D, sigma, *figures, f"{within.mean():.0%}", curvature, "", sep=" | ")


def outliers():
    print("| Shape | D | sigma | Strays found, of 120 | Good rows lost, of 5880 |")
    for name, (draw, _), D, sigma in [
        ("5-sphere", sphere(5, 2000), 100, 0.02),
        ("torus (3, 0.8)", torus(2000), 40, 0.01),
        ("saddle (1, -1)", quadric([1, -1], 2000), 20, 0.01),
        ("ellipsoid (1, 2, 3)", ellipsoid([1, 2, 3], 2000), 3, 0.02),
    ]:
        masks = []
        for seed in SEEDS:
            X, clean = (draw(D=D, sigma=s, random_state=seed) for s in (sigma, 0))
            X[:40] += 4 * (X - clean)[:40]  # five times the noise
            masks.append(find_outliers(X).mask)
        strays, good = np.hsplit(np.array(masks), [40])
        print("", name, D, sigma, strays.sum(), good.sum(), "", sep=" | ")


def timing():
    print("| n | One call, s | Each of 20 points, s |")
    for n in (10_000, 100_000, 1_000_000):
        X = datasets.torus(n, D=20, sigma=0.01)
        start = time.process_time()
        msvd.local_geometry(X, X[0])
        middle = time.process_time()
        local_geometries(X, X[:20])
        print(f"| {n:,} | {middle - start:.2f} | {(time.process_time() - middle) / 20:.2f} |")


if __name__ == "__main__":
    accuracy()
    outliers()
    timing()
