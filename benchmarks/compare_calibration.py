"""How often `msvd.compare` rejects a right formula, and how often a wrong one.

Run ``python benchmarks/compare_calibration.py [TRIALS]``. Each case lays a true formula over new
samples. "worst" is the largest deviation seen, in tolerances; the last columns scale one entry.
"""

import sys

import numpy as np

import msvd
import theory


def sphere(k, n, radii, centers, D=None, sigma=0.0):
    def measure(seed):
        X = msvd.datasets.sphere(k, n, D=D, sigma=sigma, random_state=seed)
        return msvd.multiscale_svd(X, centers, radii, random_state=seed, progress=False)

    return measure, lambda r: theory.sphere_ssv(k, r), {"k": k, "sigma": sigma}


def cylinder(k, n, radii):
    """A circle times a cube, whose normal coordinate has the heaviest tails; by leading terms."""

    def measure(seed):
        x = msvd.datasets.ball(k, n, radius=1.01 * max(radii), random_state=seed)
        X = np.column_stack([x[:, 1:], np.sin(x[:, 0]), 1 - np.cos(x[:, 0])])
        return msvd.multiscale_svd(X, np.zeros((1, k + 1)), radii, progress=False)

    curvature = (k + 1) / (2 * (k + 2) ** 2 * (k + 4))
    return measure, lambda r: (r**2 / (k + 2), curvature * r**4), {"k": k}


CASES = {
    "circle, 1 centre": sphere(1, 2000, np.geomspace(0.05, 1.9, 8), 1),
    "circle, 32 centres": sphere(1, 2000, np.geomspace(0.05, 1.9, 8), 32),
    "S^2, 1 centre": sphere(2, 4000, np.linspace(0.2, 2, 8), 1),
    "S^2, 32 centres": sphere(2, 4000, np.linspace(0.2, 2, 8), 32),
    "S^9, 1 centre": sphere(9, 4000, np.linspace(0.8, 2, 8), 1),
    "S^9, 16 centres": sphere(9, 4000, np.linspace(0.8, 2, 8), 16),
    "S^23, 4 centres": sphere(23, 2000, np.linspace(1.1, 1.9, 5), 4),
    "cylinder, k = 5": cylinder(5, 4000, np.linspace(0.03, 0.06, 4)),
    "circle in R^20, sigma 0.01": sphere(1, 2000, np.geomspace(0.1, 1.9, 8), 8, 20, 0.01),
    "S^2 in R^20, sigma 0.03, 1 centre": sphere(2, 4000, np.linspace(0.3, 1.9, 8), 1, 20, 0.03),
    "S^9 in R^100, sigma 0.1": sphere(9, 1000, np.linspace(1.7, 2.3, 4), 4, 100, 0.1),
}
WRONG = {"tangent x1.2": (1.2, 1), "curvature x2": (1, 2)}


def main(trials):
    print("| case | false alarms at 0.001 | at 0.05 | worst |", " | ".join(WRONG), "|")
    print("|---" * (4 + len(WRONG)) + "|")
    for name, (measure, law, options) in CASES.items():
        rows = []
        for spectra in map(measure, range(trials)):
            right = msvd.compare(spectra, law, **options)
            loose = msvd.compare(spectra, law, false_alarm=0.05, **options)
            wrong = [
                msvd.compare(spectra, lambda r, f=f, law=law: np.c_[list(f)] * law(r), **options)
                for f in WRONG.values()
            ]
            rows.append([abs(right.deviations).max(), *(not c for c in (right, loose, *wrong))])
        strict, loose, *caught = np.sum(rows, axis=0)[1:].astype(int)
        worst = max(row[0] for row in rows)
        print(f"| {name} | {strict} | {loose} | {worst:.2f} |", " | ".join(map(str, caught)), "|")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
