"""The kinds of answer that an exercise can expect, and what each says about a wrong one."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import sympy as sp

WRONG = "not yet. The hint may help."
# An answer within this many tolerances of the expected one is called close.
MAX_CLOSE_TOLERANCES = 3
# Formulas are compared by value. Exact ones agree to rounding, and decimals to three digits.
EXACT_TOLERANCE, DECIMAL_TOLERANCE = 1e-9, 2e-3


class Expected(Protocol):
    """One part of an exercise's answer."""

    @property
    def value(self) -> Any:
        """A right answer."""

    def fault(self, answer: Any) -> str | None:
        """What to tell a student who gives this answer, or None if it is right."""


@dataclass(frozen=True)
class Number:
    """A number, or a list of them, each within `rtol` times its size plus `atol`.

    `mistakes` maps a likely wrong answer to advice.
    """

    value: float | Sequence[float]
    rtol: float = 1e-9
    atol: float = 0
    mistakes: Mapping[Any, str] = field(default_factory=dict)

    def fault(self, answer: Any) -> str | None:
        size = np.size(self.value)
        wanted = "this should be " + (f"a list of {size} numbers." if size > 1 else "one number.")
        try:
            given = np.asarray(answer, dtype=float).ravel()
        except (TypeError, ValueError):
            return wanted
        if given.size != size:
            return wanted
        if not np.isfinite(given).all():
            return "this is not finite. Look for an empty ball, or a division by zero."
        right = self._near(given, self.value)
        if right.all():
            return None
        for mistake, advice in self.mistakes.items():
            if self._near(given, mistake).all():
                return f"not yet. {advice}"
        if self._near(-given, self.value).all():
            return "the size is right. Check the sign."
        if self._near(given / 100, self.value).all() or self._near(given * 100, self.value).all():
            return "the digits are right. Check whether a share or a percentage is asked for."
        if self._near(np.sort(given), np.sort(self.value, axis=None)).all():
            return "the numbers are right. Check their order."
        if self._near(given, self.value, MAX_CLOSE_TOLERANCES).all():
            return "close, but not close enough. Keep more digits, or use more points."
        return f"{right.sum()} of the {size} numbers right so far." if right.any() else WRONG

    def _near(self, given: Any, target: Any, tolerances: float = 1) -> Any:
        return np.isclose(given, np.ravel(target), tolerances * self.rtol, tolerances * self.atol)


@dataclass(frozen=True)
class Formula:
    """A sympy expression in any equivalent form. Its symbols are positive, and matched by name.

    `mistakes` maps a likely wrong answer to advice.
    """

    value: str
    mistakes: Mapping[str, str] = field(default_factory=dict)

    def fault(self, answer: Any) -> str | None:
        expected = _expression(self.value)
        try:
            given = _expression(answer)
        except (sp.SympifyError, AttributeError, TypeError):
            return "this should be one sympy expression, such as r**2 / 3."
        if extra := sorted(map(str, given.free_symbols - expected.free_symbols)):
            return f"not yet. The answer does not depend on {' or '.join(extra)}."
        factor = _constant_ratio(given, expected)
        if factor == 1:
            return None
        for mistake, advice in self.mistakes.items():
            if _constant_ratio(given, _expression(mistake)) == 1:
                return f"not yet. {advice}"
        if factor == -1:
            return "the size is right. Check the sign."
        if factor and expected.free_symbols:
            return "the form is right, but a constant factor is off."
        return WRONG


@dataclass(frozen=True)
class Choice:
    """One of a few words that the question offers, in any case, or True or False."""

    value: str | bool
    options: Sequence[str | bool] = (True, False)

    def fault(self, answer: Any) -> str | None:
        given = str(answer).strip().casefold()
        if given == str(self.value).casefold():
            return None
        if given in [str(option).casefold() for option in self.options]:
            return WRONG
        return f"this should be one of {', '.join(map(repr, self.options))}."


def _expression(answer: Any) -> sp.Expr:
    """The answer without its O() term, in plain symbols, so that assumptions do not matter."""
    if isinstance(answer, str):
        # sympy would read these usual names of quantities as its own functions.
        names = {name: sp.Symbol(name) for name in ("N", "S", "Q", "beta", "gamma")}
        answer = sp.sympify(answer, locals=names)
    elif isinstance(answer, numbers.Real):
        answer = sp.sympify(answer)
    if not isinstance(answer, sp.Expr) or answer.is_Matrix:
        raise TypeError("not an expression")
    answer = answer.removeO()
    return sp.cancel(answer.xreplace({s: sp.Symbol(s.name) for s in answer.free_symbols}))


def _constant_ratio(given: sp.Expr, expected: sp.Expr) -> float | None:
    """`given / expected` if it is the same at several random points. Near ±1 it is exactly ±1."""
    if given == expected:
        return 1
    tolerance = DECIMAL_TOLERANCE if given.has(sp.Float) else EXACT_TOLERANCE
    symbols = sorted(given.free_symbols | expected.free_symbols, key=str)
    points = np.random.default_rng(0).uniform(0.5, 3, (6, len(symbols)))
    ratio = given / expected
    try:
        values = [complex(ratio.evalf(subs=dict(zip(symbols, p, strict=True)))) for p in points]
    except TypeError:  # an undefined function has no value
        return None
    for factor in (1, -1, abs(values[0])):
        if np.isfinite(factor) and np.allclose(values, factor, rtol=tolerance, atol=0):
            return factor
    return None
