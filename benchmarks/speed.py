"""Time msvd beside its fastest peers, side by side in one run.

python -m benchmarks.speed            # the table of docs/performance.md
python -m benchmarks.speed --scaling  # every entry point at two sizes, ten times apart
"""

import argparse
import io
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage, sparse
from sklearn.datasets import load_breast_cancer, load_sample_image

import msvd
from benchmarks import require_peers
from msvd import datasets


@dataclass(frozen=True)
class Job:
    name: str
    make: Callable[[], Any]
    truth: int | None
    peer: str | None = "GRIDE"
    ours: Callable[..., Any] = msvd.estimate


def noisy_sphere(n: int, D: int) -> Callable[[], Any]:
    """S^9 with noise of length 1."""
    return partial(datasets.sphere, 9, n, D=D, sigma=D**-0.5, random_state=1)


def windows(n: int, side: int) -> np.ndarray:
    """Square windows at random places and angles in a photograph: dimension 3, no noise floor."""
    rng = np.random.default_rng(1)
    photo = ndimage.gaussian_filter(load_sample_image("flower.jpg").mean(axis=2), 1.5)
    row, column = np.indices((side, side)).reshape(2, -1) - side / 2
    middle = rng.uniform(-10, 10, (n, 2)).view(complex) + 210 + 310j
    points = middle + (row + 1j * column) * np.exp(1j * rng.random((n, 1)))
    return ndimage.map_coordinates(photo, [points.real, points.imag], order=1)


def sparse_bumps(n: int, D: int, width: int) -> sparse.csr_array:
    """A smooth bump at a random place in each row: a curve."""
    start = np.random.default_rng(1).uniform(0, D - width - 1, (n, 1))
    columns = start.astype(int) + np.arange(width)
    values = np.sin(np.pi * (columns - start + 1) / (width + 1)) ** 2
    return sparse.csr_array((values.ravel(), columns.ravel(), np.arange(n + 1) * width), (n, D))


def embeddings(n: int) -> np.ndarray:
    """Twelve latents through two random layers into R^768, with no noise floor."""
    rng = np.random.default_rng(1)
    hidden = np.tanh(rng.normal(size=(n, 12)) @ rng.normal(0, 0.3, (12, 1024)))
    return np.tanh(hidden @ rng.normal(0, 0.05, (1024, 768)))


def power_law(n: int) -> np.ndarray:
    """A Gaussian in R^768 whose variances fall as 1/j, along random axes."""
    rng = np.random.default_rng(1)
    axes = np.linalg.qr(rng.normal(size=(768, 768))).Q
    return rng.normal(size=(n, 768)) / np.sqrt(np.arange(1, 769)) @ axes


def standardized_table() -> np.ndarray:
    """scikit-learn's breast cancer data: a small real table, whose answer is soft."""
    X = load_breast_cancer().data
    return X / X.std(axis=0)


def repeated(n: int, distinct: int) -> np.ndarray:
    return noisy_sphere(distinct, 100)()[np.random.default_rng(1).integers(distinct, size=n)]


JOBS = [
    Job("S^9, 2,500 x 100", noisy_sphere(2500, 100), 9),
    Job("S^9, 50,000 x 100", noisy_sphere(50_000, 100), 9),
    Job("S^9, 10,000 x 768", noisy_sphere(10_000, 768), 9),
    Job("S^9, 1,000,000 x 100", noisy_sphere(10**6, 100), 9, "global PCA"),
    Job(
        "S^9, 10,000 x 100, pointwise", noisy_sphere(10**4, 100), 9, "lPCA", msvd.estimate_pointwise
    ),
    Job("S^9, 500 x 50,000", noisy_sphere(500, 50_000), 9, None),
    Job(
        "Sparse curve, 20,000 x 20,000 at 0.5%", partial(sparse_bumps, 20_000, 20_000, 100), 1, None
    ),
    Job("S^9, 1,000,000 x 100, 1000 distinct", partial(repeated, 10**6, 1000), 9, None),
    Job("Embeddings, 2,500 x 768", partial(embeddings, 2500), 12),
    Job("Embeddings, 10,000 x 768", partial(embeddings, 10_000), 12),
    Job("Images, 2,500 x 784", partial(windows, 2500, 28), 3),
    Job("Images, 10,000 x 784", partial(windows, 10_000, 28), 3),
    Job("Power law, 2,500 x 768", partial(power_law, 2500), 768),
    Job("Power law, 10,000 x 768", partial(power_law, 10_000), 768),
    Job("Breast cancer, 569 x 30", standardized_table, None),
    Job("Torus, 20,000 x 3", partial(datasets.torus, 20_000, random_state=1), 2),
    Job("24-cube, 5,000 x 100", partial(datasets.cube, 24, 5000, D=100, sigma=0.05), 24),
]


def peer(name: str) -> Callable[[Any], Any]:
    from skdim.id import GRIDE, lPCA

    def global_pca(X: np.ndarray) -> np.ndarray:
        centered = X - X.mean(axis=0)
        return np.linalg.eigvalsh(centered.T @ centered)

    peers = {"GRIDE": GRIDE().fit, "lPCA": partial(lPCA().fit_pw, n_jobs=2)}
    return peers.get(name, global_pca)


def best_time(call: Callable[[], Any], budget: float = 2.0) -> float:
    """The shortest of at least two runs, and of as many as fit in the budget."""
    times: list[float] = []
    while len(times) < 2 or sum(times) < budget:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def race(job: Job) -> list[str]:
    X = job.make()
    tracemalloc.start()
    result = job.ours(X, progress=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    ours = best_time(partial(job.ours, X, progress=False))
    right = "" if job.truth is None else f"{np.mean(result.dimension == job.truth):.0%}"
    row = [job.name, right, f"{peak / 1e6:.0f} MB"]
    if job.peer is None:
        return [*row, f"{ours:.3g} s", "", ""]
    theirs = best_time(partial(peer(job.peer), X))
    return [*row, f"{ours:.3g} s", f"{job.peer}, {theirs:.3g} s", f"{theirs / ours:.3g}"]


def start_up() -> list[str]:
    data = "import numpy; X = numpy.random.default_rng(0).random((500, 5)); "
    ours, theirs = (
        best_time(partial(subprocess.run, [sys.executable, "-c", data + code], check=True))
        for code in ("import msvd; msvd.estimate(X)", "import skdim; skdim.id.GRIDE().fit(X)")
    )
    name = "Start Python, import, estimate 500 x 5"
    return [name, "", "", f"{ours:.3g} s", f"GRIDE, {theirs:.3g} s", f"{theirs / ours:.3g}"]


def entry_points(X: np.ndarray, path: Path) -> dict[str, Callable[[], Any]]:
    from matplotlib.figure import Figure

    def draw(result: Any) -> None:
        result.plot(ax=Figure().add_subplot()).figure.savefig(io.BytesIO())

    np.save(path, X)
    published = {"method": "dissertation", "progress": False}
    command = [sys.executable, "-m", "msvd", str(path)]
    return {
        "`estimate`": partial(msvd.estimate, X),
        "`estimate`, published rule": partial(msvd.estimate, X, **published),
        "`estimate_pointwise`": partial(msvd.estimate_pointwise, X, progress=False),
        "`estimate_pointwise`, published rule": partial(msvd.estimate_pointwise, X, **published),
        "`estimate`, cosine": partial(msvd.estimate, X, metric="cosine"),
        "`estimate`, with a period": partial(msvd.estimate, X, period=1),
        "`estimate_many`, 4 clouds": partial(msvd.estimate_many, [X] * 4, progress=False),
        "`estimate_by_size`": partial(msvd.estimate_by_size, X, progress=False),
        "`delay_embed`, one column": partial(msvd.delay_embed, X[:, 0]),
        "`multiscale_svd`": partial(msvd.multiscale_svd, X, progress=False),
        "`multiscale_svd`, 5 centres, 3 radii": partial(msvd.multiscale_svd, X, 5, [1.6, 1.8, 2]),
        "`local_geometry`": partial(msvd.local_geometry, X, X[0]),
        "`MSVD().fit`": partial(msvd.MSVD().fit, X),
        "`explore`": partial(msvd.explore, X),
        "`Estimate.plot`": partial(draw, msvd.estimate(X)),
        "`PointwiseEstimate.plot`": partial(draw, msvd.estimate_pointwise(X, progress=False)),
        "`msvd FILE.npy`": partial(subprocess.run, command, check=True, capture_output=True),
    }


def scaling() -> Iterator[list[str]]:
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for n in 20_000, 200_000:
            for name, call in entry_points(noisy_sphere(n, 100)(), Path(folder, "X.npy")).items():
                times.setdefault(name, []).append(best_time(call, budget=0.5))
    for name, (small, large) in times.items():
        yield [name, f"{small:.2g} s", f"{large:.2g} s", f"{large / small:.1f}"]


def show(header: list[str], rows: Iterator[list[str]]) -> None:
    print("|", " | ".join(header), "|\n|" + "---|" * len(header))
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scaling", action="store_true")
    parser.add_argument("--only", default="", help="run the jobs whose name contains this")
    arguments = parser.parse_args()
    if arguments.scaling:
        show(["Entry point", "20,000 x 100", "200,000 x 100", "Ratio"], scaling())
        return
    require_peers()
    races = [partial(race, job) for job in JOBS if arguments.only in job.name]
    races += [start_up] * (not arguments.only)
    show(["Job", "Right", "Extra memory", "msvd", "Peer", "Times faster"], (run() for run in races))


if __name__ == "__main__":
    main()
