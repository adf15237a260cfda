"""Test a formula for the SSVs against measured spectra."""

from typing import Any

import numpy as np

from msvd._compare.formulas import as_formula, names_in
from msvd._compare.means import against_means
from msvd._compare.population import against_population
from msvd._compare.result import Comparison
from msvd._compare.trial import Trial
from msvd._utils.checks import check_count, check_flag, check_number, check_scales
from msvd._utils.noise import noise_shift, without_noise
from msvd.results import Spectra


def compare(
    spectra: Spectra,
    formula: Any,
    *,
    k: int | None = None,
    truncation: Any = None,
    sigma: float | None = None,
    noisy_centers: bool = True,
    scales: tuple[float, float] = (0, np.inf),
    false_alarm: float = 1e-3,
    margin: float = 0.25,
    **parameters: Any,
) -> Comparison:
    """Test a formula for the leading SSVs against spectra: it holds, fails, or neither.

    The formula fails if a measured SSV lies outside its tolerance. It holds only if none does, and
    the same data would reject a formula that is `margin` too high or too low in any one group of
    SSVs. Otherwise the test is inconclusive, and the result says what would settle it.

    The points must be independent. A finite sample spreads equal SSVs apart, so those that the
    formula makes equal are compared as a mean. Balls of under 20 points are left out, and so are
    scales that the noise swamps. The predictions of `theory.expected_ssv` and its siblings allow
    for noise and for the finite sample themselves. They are compared as the means of the tangent,
    curvature and noise SSVs, wherever balls hold 50 points on average.

    Parameters
    ----------
    spectra : Spectra
        From `multiscale_svd`.
    formula : sympy expressions, a function of r, or an array
        The leading SSVs, tangent ones first: an expression in `theory.r` or a list of them, such as
        a series from `theory`; a function whose argument is `r` or `radii`, such as
        `theory.sphere_ssv`; or values at `spectra.radii` of shape (scale, SSV).
    k : int, optional
        The dimension. Give it if the first entry stands for several tangent SSVs. It is also the
        value of the formula's own symbol or argument k.
    truncation : like `formula`, optional
        A bound on the terms that a series leaves out: one for all entries, or one for each.
    sigma : float, optional
        The noise in each of the D coordinates. The formula is read at the radius
        sqrt(r^2 - 2 sigma^2 D), sigma^2 is added, and the tolerance allows for the ball's blurred
        edge. If the formula has a symbol or argument called sigma, this is its value instead, and
        nothing is added.
    noisy_centers : bool, default True
        False if the centres lie on the noiseless shape, which halves the shift in r^2.
    scales : (float, float), optional
        Compare only the radii in this range.
    false_alarm : float, default 0.001
        The chance allowed for a right formula to fail, over all scales and groups together.
    margin : float, default 0.25
        The share by which a formula may be off and still be said to hold.
    **parameters
        Values for the formula's other symbols or arguments, such as ``R=1``.

    Returns
    -------
    Comparison
        With the `verdict`, its `reason`, the `deviations`, and the overlay `plot()`.

    Examples
    --------
    >>> import msvd, theory
    >>> X = msvd.datasets.sphere(k=3, n=4000)
    >>> spectra = msvd.multiscale_svd(X, centers=16, radii=[0.6, 0.8, 1.0])
    >>> compare(spectra, theory.sphere_ssv, k=3).verdict
    'holds'
    >>> compare(spectra, lambda r: r**2 / 5, k=3).verdict  # flat space
    'fails'
    >>> compare(spectra, theory.sphere_ssv, k=3, margin=0.01).verdict
    'inconclusive'
    """
    if not isinstance(spectra, Spectra):
        raise TypeError(
            f"spectra must come from multiscale_svd, but its type is {type(spectra).__name__}."
        )
    check_flag(noisy_centers, "noisy_centers")
    k = None if k is None else check_count(k, "k")
    truncation = (lambda r: 0) if truncation is None else truncation
    own_names = names_in(formula)
    if unused := sorted(set(parameters) - own_names - names_in(truncation)):
        raise TypeError(f"{unused[0]} is neither an option of compare nor a name in the formula.")
    given = {name: x for name, x in {"k": k, "sigma": sigma, **parameters}.items() if x is not None}
    adds_noise = sigma is not None and "sigma" not in own_names
    noise = check_number(sigma, "sigma", at_least=0) if adds_noise else 0.0
    low, high = check_scales(scales, may_coincide=True)
    used = np.flatnonzero((low <= spectra.radii) & (spectra.radii <= high))
    if not used.size:
        raise ValueError(f"None of the radii lies within `scales`, {scales}.")
    trial = Trial(
        spectra,
        as_formula(formula, given, spectra.radii),
        as_formula(truncation, given, spectra.radii),
        used[np.argsort(spectra.radii[used])],
        check_number(false_alarm, "false_alarm", above=0, below=1),
        check_number(margin, "margin", above=0, below=1),
    )
    # One value shows which kind of prediction this is. A clean formula may end short of r.
    probe = spectra.radii[trial.scales[:1]]
    if not trial.formula.fixed:
        probe = without_noise(probe, noise_shift(noise, spectra.centers.shape[1]))
    if getattr(trial.formula(probe), "scatter", None) is not None:
        return against_means(trial)
    return against_population(trial, k, noise, noisy_centers)
