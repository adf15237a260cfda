"""Turn a user's formula for SSVs into numbers: expressions, a function, or a table of values."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from msvd._compare.tolerance import SSV_PRECISION
from msvd._utils.types import Floats, Ints

RADIUS_NAMES = ("r", "radii")
SMALL_SCALE = 1e-3  # at this share of a radius, an SSV of order r^4 is far below those of order r^2
MAX_TABLE_LEVELS = 12  # a population seldom has more distinct SSVs, and a noisy sample does
# Closed forms cancel at small radii: that of the 19-sphere loses 80 digits.
CLOSED_FORM_DIGITS = 120
INTEGRAL_DIGITS = 30  # standing integrals cancel less, and are slow to take to more


@dataclass(frozen=True)
class Formula:
    """Predicted SSVs. Called with radii of shape (scale,), it gives an array (scale, entry)."""

    source: Callable[[Floats], Any]
    sizes: Ints | None = None  # how many SSVs each entry stands for, if the formula says
    fixed: bool = False  # whether it is known only at the radii of the spectra

    def __call__(self, radii: Floats) -> Floats:
        return self._read(radii)[0]

    def layout(self, radius: float, k: int | None) -> tuple[int, Ints]:
        """The number of tangent SSVs, and which entry stands for each SSV.

        The tangent entries are those of order r^2. If they are fewer than k, the first is repeated.
        """
        table, listed = self._read(np.array([radius]))
        (values,) = without_rounding(table)
        if listed and len(np.unique(values)) > MAX_TABLE_LEVELS:
            raise ValueError(
                "This table of many distinct SSVs may be for a population or for a finite sample. "
                "If it is from theory.expected_ssv, pass it as returned: np.array drops what "
                "compare needs, while .copy(), slices and arithmetic keep it. For a population, "
                "pass a list of its columns."
            )
        if listed and len(values) >= (k or 0):
            ordered = np.sort(values)[::-1]
            return k or int(np.argmax(-np.diff(ordered, append=0))) + 1, np.arange(len(values))
        if self.fixed:
            tangent = abs(values) > abs(values[0]) / 2
        else:
            small = abs(self(np.array([SMALL_SCALE * radius]))[0])
            tangent = small > np.sqrt(SMALL_SCALE) * small.max()
        count = max(1, np.flatnonzero(tangent).max(initial=0) + 1)
        sizes = self.sizes
        if sizes is None:
            sizes = np.ones(len(values), dtype=np.intp)
            sizes[0] += max((k or 0) - count, 0)
        n_tangent = max(int(sizes[:count].sum()), min(k or 0, int(sizes.sum())))
        return n_tangent, np.arange(len(values)).repeat(sizes)

    def _read(self, radii: Floats) -> tuple[Floats, bool]:
        """The values, and whether they came as tables with a column for every SSV."""
        values = self.source(radii)
        if not isinstance(values, tuple | list) and np.ndim(values) == 2:
            shape = np.shape(values)
            if shape == (len(radii),) * 2 and not self.fixed:  # ask again, to tell the axes apart
                table, listed = self._read(np.r_[radii, radii[-1]])
                return table[:-1], listed
            if shape[0] == len(radii):
                return np.asanyarray(values, dtype=float), True
            values = list(values)
        entries = values if isinstance(values, tuple | list) else [values]
        shapes = [np.shape(entry) for entry in entries]
        if not shapes or any(len(s) > 2 or s[:1] not in ((), radii.shape) for s in shapes):
            raise ValueError(
                "The formula must give one or more SSVs, each with a value for every r."
            )
        columns = [entry if np.ndim(entry) else np.full(len(radii), entry) for entry in entries]
        return np.column_stack(columns).astype(float), False


def without_rounding(table: Floats) -> Floats:
    """Set to 0 each entry that is lost in the rounding of the largest at every scale.

    >>> without_rounding(np.array([[1, 1e-14, 1e-34], [4, 1e-10, 1e-33]])).tolist()
    [[1.0, 1e-14, 0.0], [4.0, 1e-10, 0.0]]
    """
    size = abs(np.asarray(table))
    return table * ~(size < SSV_PRECISION * size.max(axis=1, keepdims=True)).all(axis=0)


def as_formula(formula: Any, given: dict[str, Any], radii: Floats) -> Formula:
    """Accept sympy expressions in a symbol named r, numbers, a function of r, or values at `radii`.

    The other symbols or arguments take their values from `given`, by name.
    """
    names = names_in(formula)
    given = {name: value for name, value in given.items() if name in names}
    if _is_table(formula):
        return Formula(partial(_look_up, formula, radii), fixed=True)
    if _is_function(formula):
        bound = partial(formula, **given)
        radius = next((name for name in RADIUS_NAMES if name in names), None)
        return Formula(bound if radius is None else lambda r: bound(**{radius: r}))
    if missing := sorted(names - {"r", *given}):
        raise ValueError(
            f"The formula has no value for {', '.join(missing)}. Pass one, such as {missing[0]}=1."
        )
    return _symbolic(formula, given)


def names_in(formula: Any) -> set[str]:
    """The names of a formula's symbols or arguments."""
    if _is_table(formula):
        return set()
    if _is_function(formula):
        return set(inspect.signature(formula).parameters)
    return {symbol.name for part in _expressions(formula) for symbol in part.free_symbols}


def _is_function(formula: Any) -> bool:
    return callable(formula) and not hasattr(formula, "free_symbols")


def _is_table(formula: Any) -> bool:
    parts = formula if isinstance(formula, tuple | list) else [formula]
    return any(isinstance(part, np.ndarray) and part.dtype.kind == "f" for part in parts)


def _look_up(table: Any, known: Floats, radii: Floats) -> Any:
    if isinstance(table, tuple | list):
        return [_look_up(part, known, radii) if np.ndim(part) else part for part in table]
    if table.ndim == 2 and len(table) != len(known):
        table = table.T
    if table.shape[:1] != known.shape:
        raise ValueError(f"A table of SSVs needs a row for each of the {len(known)} radii.")
    matches = radii[:, None] == known
    if not matches.any(axis=1).all():
        raise ValueError(
            "Noise moves the radius at which a formula is read, so with sigma it cannot be a "
            "table. Pass a function of r, or a table that allows for the noise and no sigma."
        )
    return table[matches.argmax(axis=1)]


def _expressions(formula: Any) -> tuple[Any, Any]:
    """The entries, and the multiplicities that a derivation states for them."""
    import sympy

    entries = formula if isinstance(formula, Iterable | sympy.MatrixBase) else [formula]
    try:
        # Strict, so that text is refused and never evaluated. A step stands for its value.
        values = (sympy.sympify(getattr(entry, "value", entry), strict=True) for entry in entries)
        parts = sympy.Tuple(*(value.removeO() for value in values))
    except (sympy.SympifyError, AttributeError, TypeError):
        raise TypeError(
            "A formula is a sympy expression in theory.r, a flat list of them, a function of r, "
            f"or an array of values at the radii; not {formula!r}."
        ) from None
    return parts, sympy.Tuple(*getattr(formula, "multiplicities", None) or ())


def _symbolic(formula: Any, given: dict[str, Any]) -> Formula:
    import mpmath
    import sympy

    r, both = sympy.Dummy(positive=True), sympy.Tuple(*_expressions(formula))
    # A float would hold a closed form to its own 15 digits.
    exact = {
        name: sympy.nsimplify(sympy.sympify(value, strict=True), rational=True)
        for name, value in given.items()
    }
    entries, sizes = both.subs(
        {s: exact.get(s.name, r) for s in both.free_symbols}, simultaneous=True
    )
    if not all(size.is_Integer and size >= 0 for size in sizes):
        raise ValueError(f"With these values the SSVs would occur {tuple(sizes)} times.")
    digits = INTEGRAL_DIGITS if entries.has(sympy.Integral) else CLOSED_FORM_DIGITS
    entries = entries.xreplace({root: root.evalf(digits) for root in entries.atoms(sympy.CRootOf)})
    function = sympy.lambdify(r, list(entries), "mpmath")

    def source(radii: Floats) -> list[Floats]:
        with mpmath.workdps(digits):
            values = np.array([function(mpmath.mpf(radius)) for radius in radii], dtype=complex)
        return list(np.where(values.imag == 0, values.real, np.nan).T)

    return Formula(source, np.array(sizes, dtype=np.intp) if sizes else None)
