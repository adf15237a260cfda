"""Smooth maps that keep the dimension. Each takes a generator and a standardized shape."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax

from msvd._utils.sampling import frames
from msvd._utils.types import Floats
from msvd.datasets._simulator.shape import Chart, Shape, between, pick, unit, whole

MAX_NUMBERS = 1_500_000  # in a map's output, where there is a choice, so that clouds come quickly


def linear(rng: Generator, shape: Shape) -> Shape:
    """A random matrix, or a few extra columns that are sums of the others."""
    K = shape.points.shape[1]
    if rng.random() < 0.2:
        sums = rng.random((K, whole(rng, 1, 3))) < rng.uniform(0.3, 1.5)
        return shape.then(lambda x: np.hstack([x, x @ sums]))
    matrix = rng.standard_normal((K, _width(rng, shape, 1.1, 10)))
    return shape.then(lambda x: x @ matrix)


def graph(rng: Generator, shape: Shape) -> Shape:
    """A few more coordinates, which are quadrics or waves in the others."""
    K = shape.points.shape[1]
    extra = pick(rng, {1: 1, whole(rng, 1, K + 2): 1.5})
    height = between(rng, 0.15, pick(rng, {1.5: 4, 5: 1}))
    if rng.random() < 0.5:
        curvatures = rng.standard_normal((K, extra)) + pick(rng, {0: 2, 3: 1})
        curvatures *= height / np.linalg.norm(curvatures, axis=0)
        vertex = pick(rng, {0.0: 1, rng.uniform(-2, 2): 1})
        return shape.then(lambda x: np.hstack([x, (x - vertex) ** 2 @ curvatures]))
    phases, offsets = _phases(rng, shape, extra, 4), rng.uniform(0, 7, extra)
    return shape.then(lambda x: np.hstack([x, min(height, 1.5) * np.sin(x @ phases + offsets)]))


def polynomial(rng: Generator, shape: Shape) -> Shape:
    """The coordinates, with products of two or three of them or of their mixtures."""
    K, count = shape.points.shape[1], _width(rng, shape, 0.5, 20)
    degree, height = pick(rng, {2: 3, 3: 1}), between(rng, 0.1, 1.2)
    factors = np.eye(K)[rng.integers(K, size=(degree, count))].mT
    if rng.random() < 0.5:
        factors, height = rng.normal(0, K**-0.5, factors.shape), height * np.sqrt(K / count)
    kept = between(rng, 0.05, 1) if count > 3 * K else 1
    return shape.then(lambda x: np.hstack([kept * x, height * np.prod(x @ factors, axis=0)]))


def features(rng: Generator, shape: Shape) -> Shape:
    """Several bent copies of each coordinate, which another coordinate may modulate."""
    K, copies = shape.points.shape[1], whole(rng, 2, 4)
    rate, offsets = between(rng, 0.3, 2), rng.uniform(0, 7, (copies, 1, pick(rng, {1: 1, K: 1})))
    partner, depth = rng.permutation(K), pick(rng, {0.0: 1, rng.uniform(0.1, 0.6): 2})
    kept = pick(rng, {0.0: 1, between(rng, 0.3, 1.5): 1})

    def step(x: Floats) -> Floats:
        quadrature = offsets[0] + np.arange(copies)[:, None, None] * 1.5
        bent = np.sin(rate * x + (offsets if kept else quadrature))
        return np.hstack([kept * x, *(bent * (1 + depth * x[:, partner]))])

    return shape.then(step)


def circles(rng: Generator, shape: Shape) -> Shape:
    """Some coordinates wrapped on circles, whose radius another coordinate may set."""
    K = shape.points.shape[1]
    count = pick(rng, {K: 2, whole(rng, 1, K): 1})
    rate = rng.uniform(0.4, 1.85)
    partner, depth = np.roll(np.arange(K), 1)[:count], pick(rng, {0.0: 1, rng.uniform(0, 0.6): 1})

    def step(x: Floats) -> Floats:
        angle, radius = rate * x[:, :count], (1 + depth * x[:, partner]) / rate
        return np.hstack([radius * np.cos(angle), radius * np.sin(angle), x[:, count:]])

    return shape.then(step)


def waves(rng: Generator, shape: Shape) -> Shape:
    """Random Fourier features."""
    width = _width(rng, shape, 2.5, 25, least=4)
    phases = _phases(rng, shape, width, min(25, width))
    offsets = rng.uniform(0, 7, width)
    return shape.then(lambda x: np.sin(x @ phases + offsets))


def rough(rng: Generator, shape: Shape) -> Shape:
    """Waves of many wavelengths, down to below the spacing, with a power law for their heights."""
    width = _width(rng, shape, 6, 40, least=30)
    octaves = between(rng, 4, 40) ** rng.random(width)
    phases = _phases(rng, shape, width, 1.5) * octaves / 2
    heights, offsets = octaves ** -rng.uniform(0.7, 1.8), rng.uniform(0, 7, width)
    return shape.then(lambda x: heights * np.sin(x @ phases + offsets))


def network(rng: Generator, shape: Shape) -> Shape:
    """A random network of one to four layers, whose last may be linear."""
    activations: dict[Chart, float] = {
        np.tanh: 3,
        np.sin: 1,
        lambda z: np.maximum(z, 0): 2,
        lambda z: np.maximum(z, 0.2 * z): 1,
        lambda z: z * expit(1.7 * z): 1.5,
    }
    activation, gain = pick(rng, activations), between(rng, 0.5, 2)
    # Half of a layer's units may be off at a point, and the rest must still carry every tangent.
    width = _width(rng, shape, 3, 16, least=16) + 8
    widths = [shape.points.shape[1]] + [width] * whole(rng, 1, 3)
    layers = [
        (rng.normal(0, gain / np.sqrt(before), (before, after)), rng.normal(0, 0.4, after))
        for before, after in pairwise(widths)
    ]
    readout = rng.standard_normal((width, _width(rng, shape, 1.5, 10, least=3)))
    linear_end = rng.random() < 0.5

    def step(x: Floats) -> Floats:
        for weights, bias in layers:
            x = activation(x @ weights + bias)
        return x @ readout if linear_end else x

    return shape.then(step)


def flow(rng: Generator, shape: Shape) -> Shape:
    """Rounds of an invertible bend and a rotation, in a space with spare coordinates."""
    K, width = shape.points.shape[1], _width(rng, shape, 1.05, 3)
    strength, rate = between(rng, 0.15, 0.95), between(rng, 0.4, 2) * np.sqrt(width / K)
    rounds = [
        (
            frames(rng, width, before).T,
            strength * (rng.random(width) < 0.7),
            pick(rng, {0: 1, 7: 1}) * rng.random(width),
        )
        for before in [K] + [width] * whole(rng, 1, 4)
    ]

    def step(x: Floats) -> Floats:
        for turn, bend, offsets in rounds:
            x = x @ turn
            x += bend / rate * np.sin(rate * x + offsets)
        return x

    return shape.then(step)


def channels(rng: Generator, shape: Shape) -> Shape:
    """Mixtures of the coordinates, each through a steep or a saturating response."""
    K, width = shape.points.shape[1], _width(rng, shape, 2, 30, least=12)
    weights = rng.normal(0, rng.uniform(0.3, 2.8) / np.sqrt(K), (K, width))
    if rng.random() < 0.5:  # all channels equally sensitive
        weights *= np.sqrt(np.mean(weights**2) / np.mean(weights**2, axis=0))
    responses = {
        lambda z: np.exp(12 * np.tanh(z / 12)): 4,
        lambda z: softmax(8 * np.tanh(z / 8), axis=1): 1,
        lambda z: np.logaddexp(0, 2 * z): 1,
        expit: 1,
    }
    response = pick(rng, responses)
    return shape.then(lambda x: response(x @ weights))


def tuning_curves(rng: Generator, shape: Shape) -> Shape:
    """Cells that each respond near one place, with a soft or a sharp edge."""
    n, K = shape.points.shape
    width = _width(rng, shape, 10, 400 / K, least=25)
    places = shape.points[rng.integers(n, size=width)] + 0.2 * rng.standard_normal((width, K))
    # Every point must be within reach of more cells than it has dimensions, and of other points.
    covered = np.sort(cdist(shape.points[:64], places), axis=1)[:, min(2 * K + 2, width - 1)]
    least = max(0.6 * np.quantile(covered, 0.9), 0.8 * shape.spacing)
    reach = between(rng, least, max(np.sqrt(K), 1.5 * least)) * rng.lognormal(0, 0.15, width)
    power = pick(rng, {2.0: 2, between(rng, 2, 8): 1})
    return shape.then(lambda x: 1 / (1 + (cdist(x, places) / reach / 2) ** power) ** 5)


def sheet(rng: Generator, shape: Shape) -> Shape:
    """The first coordinate bent along a plane curve of unit speed, such as an S or a roll."""
    t = shape.points[:, 0]
    knots = np.linspace(t.min() - 1e-3, t.max() + 1e-3, 2000)
    turning = rng.uniform(1.2, 3)  # under half a turn either way, so the curve never meets itself
    angle = turning * np.sin(rng.uniform(0.5, 2) * knots + rng.uniform(0, 7)) * 0.7
    length = between(rng, 1, 8)
    curve = length * np.cumsum(np.exp(1j * angle)) * (knots[1] - knots[0])

    def step(x: Floats) -> Floats:
        place = np.interp(x[:, 0], knots, curve)
        return np.column_stack([place.real, place.imag, x[:, 1:]])

    return shape.then(step)


def normalized(rng: Generator, shape: Shape) -> Shape:
    """Rows scaled to unit length, as embeddings are."""
    lift = between(rng, 0.5, 3) * np.sqrt(shape.points.shape[1])
    return shape.then(lambda x: unit(np.insert(x, 0, lift, axis=1)))


def gentle(rng: Generator, shape: Shape) -> Shape:
    """The coordinates, and a faint copy of a few outputs of another map."""
    image = pick(rng, {waves: 2, network: 2, channels: 1, polynomial: 1})(rng, shape)
    count = whole(rng, 1, min(image.points.shape[1], 40))
    heights = image.then(lambda y: y[:, -count:])
    scale = between(rng, 0.1, 0.7) * np.sqrt(shape.points.shape[1] / count)
    scale /= heights.points.std(axis=0).mean() + 1e-9
    return replace(
        shape,
        chart=lambda u: np.hstack([shape.chart(u), scale * heights.chart(u)]),
        points=np.hstack([shape.points, scale * heights.points]),
    )


def _width(rng: Generator, shape: Shape, low: float, high: float, least: int = 0) -> int:
    """The number of outputs: from `low` to `high` for each input, if that is affordable."""
    n, K = shape.points.shape
    affordable = min(MAX_NUMBERS / n, 400)
    fewest = max(low * K + 1, least)
    return whole(rng, fewest, min(max(high * K, 2 * least), affordable))


def _phases(rng: Generator, shape: Shape, count: int, highest: float) -> Floats:
    """Wave vectors, from gentle to so short that neighbours differ by over a radian."""
    K = shape.points.shape[1]
    frequency = between(rng, 0.3, min(highest, 1.6 * np.sqrt(K) / shape.spacing))
    return rng.normal(0, frequency / np.sqrt(K), (K, count))
