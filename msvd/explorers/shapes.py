"""Laboratories that lay a formula over the spectra of a shape."""

from dataclasses import replace
from typing import Any

import numpy as np

from msvd import datasets
from msvd._compare.comparison import compare
from msvd._spectra.multiscale import multiscale_svd
from msvd._theory import theory
from msvd._utils.neighbors import distances
from msvd._utils.noise import MIN_CLEAN_SHARE, noise_shift, with_noise, without_noise
from msvd._utils.types import Floats
from msvd.explorers.frame import Explorer, Scene, laboratory, slider
from msvd.explorers.panel import Panel
from msvd.explorers.verdict import verdict_panel, verdict_words
from msvd.plots import plot_expected, style

N_CENTERS, N_SCALES = 12, 10  # few enough to resample at every move
MIN_BALL = 20  # points in the sphere's smallest ball, on average
MAX_BENDING = 1.5  # the largest radius times the largest curvature
MAX_SPHERE_SCALE = 2.4  # the diameter is 2, and noise blurs it
QUADRIC_RADII = (0.09, 1.0)  # the range of the axis
MAX_SURFACE_POINTS = 2500  # enough to look like a surface
SIGMAS = (0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)


def sphere_lab(*, k: int = 3, n: int = 2000, D: int = 30, sigma: float = 0.02) -> Explorer:
    """The spectra of a noisy unit k-sphere in R^D, under `theory.expected_ssv`.

    Parameters
    ----------
    k : int, default 3
        The sphere's dimension, from 1 to 47. Each keyword sets where its slider starts.
    n : int, default 2000
        The number of points, from 100 to 8000.
    D : int, default 30
        The number of coordinates, up to 200. If it is too small for the sphere, k + 1 is used.
    sigma : float, default 0.02
        The noise in each coordinate, up to 0.2.

    Returns
    -------
    Explorer
        Its caption is the verdict of `msvd.compare`.

    Examples
    --------
    >>> lab = sphere_lab(k=2)
    >>> lab.controls["sigma"].value = 0
    >>> lab.caption
    'The formula holds: every mean is within its tolerance, and a formula 25% off would fail.'
    """
    controls = {
        "k": slider("k", k, [*range(1, 13), 15, 23, 47]),
        "n": slider("n", n, [100, 250, 500, 1000, 2000, 4000, 8000]),
        "D": slider("D", D, [2, 3, 5, 10, 30, 50, 100, 200]),
        "sigma": slider("sigma", sigma, SIGMAS),
    }
    return laboratory("Sphere laboratory", controls, _sphere)


def curvature_lab(
    *, kappa1: float = 1.0, kappa2: float = -0.5, n: int = 8000, sigma: float = 0.0
) -> Explorer:
    """A quadric surface with two principal curvatures, under `theory.expected_patch_ssv`.

    The prediction is to leading order in the curvatures, so it must fail in large balls.

    Parameters
    ----------
    kappa1, kappa2 : float, default 1 and -0.5
        The principal curvatures, from -3 to 3. Each keyword sets where its slider starts.
    n : int, default 8000
        The number of points, from 500 to 64,000.
    sigma : float, default 0
        The noise in each coordinate, up to 0.05.

    Returns
    -------
    Explorer
        Its caption is the verdict of `msvd.compare`.

    References
    ----------
    Little, A. V. (2011). Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach. PhD thesis, Duke University, equation (4.18).

    Examples
    --------
    >>> curvature_lab(kappa2=1, n=1000).heading
    'Curvatures 1 and 1, 1,000 points, sigma = 0'
    """
    curvatures = np.arange(-3, 3.1, 0.25).tolist()
    controls = {
        "kappa1": slider("kappa1", kappa1, curvatures),
        "kappa2": slider("kappa2", kappa2, curvatures),
        "n": slider("n", n, [500, 1000, 2000, 4000, 8000, 16000, 64000]),
        "sigma": slider("sigma", sigma, SIGMAS[:-2]),
    }
    return laboratory("Curvature laboratory", controls, _quadric)


def _sphere(k: int, n: int, D: int, sigma: float, seed: int) -> Scene:
    D = max(D, k + 1)
    X, shift = datasets.sphere(k, n, D=D, sigma=sigma, random_state=seed), noise_shift(sigma, D)
    # From balls of a few points to balls that hold nearly all, whatever the noise.
    ends = without_noise(np.quantile(distances(X, X[:N_CENTERS]), [MIN_BALL / n, 0.995]), shift)
    least = MIN_CLEAN_SHARE * np.sqrt(shift / (1 - MIN_CLEAN_SHARE**2))  # below it, all is noise
    scales = np.linspace(max(ends[0], least), min(ends[1], MAX_SPHERE_SCALE), N_SCALES)
    radii = with_noise(scales, shift)
    spectra = multiscale_svd(X, X[:N_CENTERS], radii, progress=False)
    expected = theory.expected_ssv(k, radii, n=n, D=D, sigma=sigma)
    check = compare(spectra, expected)

    # In this unit the curves fill the same frame at every setting.
    each, unit = Panel("Each SSV"), expected[-1, 0]
    shown = replace(spectra, ssv=spectra.ssv / unit, radii=scales)
    plot_expected(shown, expected / unit, k=k, ax=each.ax)
    each.ax.set(ylabel="SSV / the cloud's top SSV", ylim=(0, 1.6))
    style.legend(each.ax, loc="upper right", ncols=2, fontsize=8, borderaxespad=0)
    panels = each, verdict_panel(check, shift)
    for panel in panels:
        panel.ax.set(xlabel=style.CLEAN_SCALE_LABEL, xlim=(0, MAX_SPHERE_SCALE + 0.1))
    heading = f"{n:,} points on the {k}-sphere, D = {D}, sigma = {sigma:g}"
    return Scene(heading, verdict_words(check, "scale", shift), panels)


def _quadric(kappa1: float, kappa2: float, n: int, sigma: float, seed: int) -> Scene:
    X = datasets.quadric_patch([kappa1, kappa2], n, sigma=sigma, random_state=seed)
    # Keep clear of the patch's rim, at 1, and of the radius at which the series turns negative.
    largest = min(0.9, MAX_BENDING / max(abs(kappa1), abs(kappa2), 1))
    radii = np.geomspace(0.1, largest, N_SCALES)
    spectra = multiscale_svd(X, np.zeros((1, 3)), radii, progress=False)
    form = [np.diag([kappa1, kappa2])]
    density = n / _area(kappa1, kappa2)
    expected = theory.expected_patch_ssv(
        form, radii, density=density, D=3, sigma=sigma, center_in_sample=False
    )
    check = compare(spectra, expected)

    each = Panel("Each SSV")
    plot_expected(spectra, expected, k=2, curved=int(bool(kappa1 or kappa2)), ax=each.ax)
    each.ax.set(ylim=(1e-8, 1), ylabel="SSV")
    each.ax.set_yscale("log", nonpositive="mask")
    each.ax.minorticks_off()
    style.legend(each.ax, loc="lower right", fontsize=8)
    panels = each, verdict_panel(check)
    for panel in panels:
        panel.ax.set(xlabel=style.SCALE_LABEL, xlim=QUADRIC_RADII)
        style.log_scales(panel.ax, QUADRIC_RADII)
    heading = f"Curvatures {kappa1:g} and {kappa2:g}, {n:,} points, sigma = {sigma:g}"
    caption = verdict_words(check, "radius")
    if check.verdict == "fails":
        caption += " It keeps only the leading order in the curvatures, which suits small balls."
    return Scene(heading, caption, [_surface(X, largest), *panels])


def _surface(X: Floats, radius: float) -> Panel:
    panel = Panel("The surface", projection="3d")
    ax: Any = panel.ax
    shown = X[:MAX_SURFACE_POINTS]
    inside = np.linalg.norm(shown, axis=1) <= radius
    ax.plot(*shown[~inside].T, ".", color=style.NOISE, markersize=1.5)
    ax.plot(*shown[inside].T, ".", color=style.INK, markersize=2, label="largest ball")
    ax.set(xlim=(-1, 1), ylim=(-1, 1), zlim=(-1.5, 1.5), xlabel="x", ylabel="y", zlabel="height")
    ax.set(xticks=[-1, 0, 1], yticks=[-1, 0, 1], zticks=[-1, 0, 1], box_aspect=(1, 1, 1))
    ax.set_position((0.1, 0.11, 0.8, 0.79))
    ax.view_init(elev=18)
    style.legend(ax, loc="upper center", bbox_to_anchor=(0, 1), markerscale=4, fontsize=8)
    return panel


def _area(kappa1: float, kappa2: float) -> float:
    """The area of the quadric over the unit disc: its ring integral, averaged over directions."""
    angle = np.linspace(0, np.pi, 32, endpoint=False)
    root = np.hypot(1, np.hypot(kappa1 * np.cos(angle), kappa2 * np.sin(angle)))
    return 2 * np.pi * np.mean((root**2 + root + 1) / (3 * (root + 1)))
