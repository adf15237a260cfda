"""Ways to spoil clean points. Each takes a generator, the points and a size for the noise."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from msvd._utils.sampling import frames
from msvd._utils.types import Floats
from msvd.datasets._simulator.latents import gaussian, tapered
from msvd.datasets._simulator.shape import between, pick, whole

Noise = Callable[[Generator, Floats, float], Floats]

MAX_NUMBERS = 1_500_000  # in a cloud, where there is a choice, so that clouds come quickly


def none(rng: Generator, X: Floats, sigma: float) -> Floats:
    return _padded(rng, X, 1, 30) if rng.random() < 0.3 else X


def white(rng: Generator, X: Floats, sigma: float) -> Floats:
    X = _padded(rng, X, 1, pick(rng, {200: 9, 1500: 1}))
    return X + sigma * rng.standard_normal(X.shape)


def in_place(rng: Generator, X: Floats, sigma: float) -> Floats:
    """White noise with no spare coordinate; the result may be embedded afterwards."""
    X = X + 0.7 * sigma * rng.standard_normal(X.shape)
    return _padded(rng, X, 1, 30) if rng.random() < 0.1 else X


def uneven_columns(rng: Generator, X: Floats, sigma: float) -> Floats:
    X = _padded(rng, X, 4, 200)
    sizes = rng.lognormal(0, rng.uniform(0.2, 0.9), X.shape[1])
    return X + sigma * sizes / np.quantile(sizes, 0.95) * rng.standard_normal(X.shape)


def uneven_rows(rng: Generator, X: Floats, sigma: float) -> Floats:
    """Noise whose size is random, or grows across the cloud."""
    X = _padded(rng, X, 2, 200)
    along = X @ rng.standard_normal(X.shape[1])
    cause = pick(rng, {0: 2, 1: 1})
    logs = np.tanh((along - along.mean()) / along.std()) if cause else rng.standard_normal(len(X))
    sizes = np.exp(rng.uniform(0.2, 0.7) * logs)[:, None]
    return X + 0.7 * sigma * sizes * rng.standard_normal(X.shape)


def heavy_tailed(rng: Generator, X: Floats, sigma: float) -> Floats:
    X = _padded(rng, X, 2, 200)
    return X + 0.6 * sigma * rng.standard_t(between(rng, 2.5, 8), X.shape)


def bounded(rng: Generator, X: Floats, sigma: float) -> Floats:
    """Uniform noise, or rounding. It is faint, since it would pass for a thin box otherwise."""
    K, X = X.shape[1], _padded(rng, X, 3, 150)
    step = sigma * (1.5 if X.shape[1] > 3 * K + 10 else 0.3)
    if rng.random() < 0.4:
        return step * np.round(X / step)
    return X + step * rng.uniform(-0.5, 0.5, X.shape)


def colored(rng: Generator, X: Floats, sigma: float) -> Floats:
    """Gaussian noise that is correlated between columns; `sigma` is its largest size."""
    X = _padded(rng, X, 4, 150)
    D = X.shape[1]
    place = np.arange(D) / D
    spectra = {
        lambda: between(rng, 2, 20) ** -place: 1,
        lambda: np.arange(1, D + 1) ** -rng.uniform(0.2, 1): 1,
        lambda: 1 / np.hypot(1, between(rng, 1.5, 25) * np.sin(np.pi * place / 2)): 1.5,
    }
    return X + rng.standard_normal(X.shape) @ (sigma * frames(rng, D, D) * pick(rng, spectra)()).T


def pink(rng: Generator, X: Floats, sigma: float) -> Floats:
    """Gaussian noise whose spectrum is that of a tapered solid; `sigma` is its largest size."""
    X = _padded(rng, X, 8, 1000)
    return X + sigma * tapered(rng, gaussian(rng, *X.shape)).points


def graded(rng: Generator, X: Floats, sigma: float) -> Floats:
    """Many slight causes, whose sizes fall off as a power, and which are larger at some points."""
    X = _padded(rng, X, 10, 300)
    n, D = X.shape
    sizes = (1 + np.arange(D) / between(rng, 2, 20)) ** -rng.uniform(0.3, 1.2)
    causes = rng.standard_normal(X.shape) * rng.lognormal(0, rng.uniform(0, 0.35), (n, 1))
    return X + causes @ (sigma * frames(rng, D, D) * sizes).T


def proportional(rng: Generator, X: Floats, sigma: float) -> Floats:
    """The same ratio of signal to noise in every column."""
    X = _padded(rng, X, 4, 100) if X.shape[1] < 20 else X
    sizes = X.std(axis=0)
    if (
        np.mean(X**4) > 30 * np.mean(X**2) ** 2
    ):  # a few loud points set the ratio, and hide the rest
        return X + between(rng, 0.02, 0.5) * sizes * rng.standard_normal(X.shape)
    return X + 0.6 * sigma * sizes / np.quantile(sizes, 0.9).clip(1e-9) * rng.standard_normal(
        X.shape
    )


def counts(rng: Generator, X: Floats, sigma: float) -> Floats:
    """Poisson counts, which may have uneven depth, and may have been log-normalised."""
    n, K = X.shape
    rates = X
    if K < 20 or X.min() < 0:
        D = whole(rng, max(30, 4 * K), min(600, MAX_NUMBERS / n))
        logs = (X - X.mean(axis=0)) @ rng.standard_normal((K, D))
        gain = between(rng, 0.2, 1.2) / logs.std()
        baselines = rng.normal(0, rng.uniform(0, 1), D)
        rates = np.exp(4 * np.tanh(gain * logs / 4) + baselines)
    # A count's square root has noise 1/2. Make that the same share of the spread as sigma is of X.
    share = sigma / np.sqrt(X.var(axis=0).sum())
    rates = rates * min(0.25 / share**2 / np.sqrt(rates).var(axis=0).sum(), 300 / rates.mean())
    uneven = rates.shape[1] >= 50 and rng.random() < 0.35
    depth = rng.lognormal(0, rng.uniform(0.2, 0.7) * uneven, (n, 1))
    found = rng.poisson(rates * depth).astype(float)
    if rng.random() < 0.25:
        totals = found.sum(axis=1, keepdims=True)
        return np.log1p(found * (totals.mean() / totals.clip(1)) ** uneven)
    return found


def clutter(rng: Generator, X: Floats, sigma: float) -> Floats:
    """Faint white noise, with a few stray points."""
    X = white(rng, X, sigma / 3)
    strays = rng.random(len(X)) < between(rng, 0.003, 0.04)
    X[strays] += between(rng, 0.3, 2) * X.std(axis=0) * rng.standard_normal(X[strays].shape)
    return X


def _padded(rng: Generator, X: Floats, fewest: int, most: int) -> Floats:
    """The points with spare coordinates, and usually turned."""
    n, K = X.shape
    D = K + whole(rng, fewest, min(most, MAX_NUMBERS / n - K))
    return X @ frames(rng, D, K).T if rng.random() < 0.85 else np.pad(X, [(0, 0), (0, D - K)])
