"""What a derivation returns, and how a notebook shows it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import sympy as sp

from theory.symbols import r

LINE_LENGTH = 220  # characters of LaTeX that about fill the width of a notebook cell
MAX_FACTORED_TERMS = 20  # longer numerators seldom factor, and the attempt can take minutes


@dataclass(frozen=True, repr=False)
class Step:
    """One step of a derivation.

    Attributes
    ----------
    label : str
        What the step does, in words.
    expression : sympy.Eq
        A named quantity on the left, and its value on the right.
    remainder : sympy expression or None
        For a series, the first power that is left out.
    """

    label: str
    expression: sp.Eq
    remainder: sp.Expr | None = None

    @property
    def name(self) -> str:
        """The name on the left-hand side."""
        return self.expression.lhs.name

    @property
    def value(self) -> sp.Expr:
        """The right-hand side."""
        return self.expression.rhs

    def at(self, values: Mapping[sp.Symbol, sp.Expr]) -> "Step":
        """The same step, with values in place of some symbols."""
        return step(self.label, self.name, self.value.xreplace(values), self.remainder)

    def __repr__(self) -> str:
        rest = "" if self.remainder is None else f" + O({self.remainder})"
        return f"{self.label}: {self.name} = {self.value}{rest}"

    def _repr_markdown_(self) -> str:
        return f"{self.label}:\n\n{_display([self])}"


class Steps(tuple[Step, ...]):
    """The steps of a derivation, in order. A notebook shows them numbered and typeset."""

    def __getitem__(self, index):  # type: ignore[no-untyped-def]
        found = super().__getitem__(index)
        return Steps(found) if isinstance(index, slice) else found

    def __repr__(self) -> str:
        return "\n".join(f"{n}. {step!r}" for n, step in enumerate(self, 1))

    def _repr_markdown_(self) -> str:
        return "\n\n".join(f"**{n}.** {step._repr_markdown_()}" for n, step in enumerate(self, 1))


class Derivation(tuple[sp.Expr, ...]):
    """A tuple of derived expressions that remembers how they were found.

    Unpack or index it for the results. A notebook typesets it, and `steps` shows the working.

    Examples
    --------
    >>> from theory import sphere_series
    >>> derivation = sphere_series(order=2)
    >>> tangent, curvature = derivation
    >>> derivation.steps[-2]
    Tangent SSV, k times over: lambda_T^2 = r**2/(k + 2) + O(r**4)
    """

    steps: Steps

    @classmethod
    def of(cls, working: Iterable[Step], results: Iterable[Step]) -> "Derivation":
        """Collect the values of `results`."""
        results = tuple(results)
        derivation = cls(result.value for result in results)
        derivation.steps = Steps((*working, *results))
        return derivation

    @property
    def working(self) -> Steps:
        """The steps that come before the results."""
        return self.steps[: -len(self)]

    @property
    def results(self) -> Steps:
        """The last steps, one for each result."""
        return self.steps[-len(self) :]

    def at(self, values: Mapping[sp.Symbol, sp.Expr]) -> "Derivation":
        """The same derivation, with values in place of some symbols other than r."""
        if r in values:
            raise ValueError("The steps are functions of r. Use subs on each result to fix it.")
        exact = {old: sp.sympify(new, strict=True) for old, new in values.items() if old != new}
        if not exact:
            return self
        steps = [old.at(exact) for old in self.steps]
        return Derivation.of(steps[: -len(self)], steps[-len(self) :])

    def evalf(self, digits: int = 15) -> "Derivation":
        """The same derivation, with decimal coefficients in its results."""
        rounded = (
            Step(old.label, _equation(old.name, old.value.evalf(digits)), old.remainder)
            for old in self.results
        )
        return Derivation.of(self.working, rounded)

    def _repr_latex_(self) -> str:
        return _display(self.results)


def step(label: str, name: str, value: sp.Expr, remainder: sp.Expr | None = None) -> Step:
    """State that the quantity with the LaTeX or sympy `name` equals `value`.

    A series, marked by its `remainder`, is collected by powers and its coefficients are factored.
    """
    if remainder is not None:
        terms = sp.collect(value, _variable(remainder), evaluate=False)
        value = sp.Add(*(_factored(coefficient) * power for power, coefficient in terms.items()))
    return Step(label, _equation(name, value), remainder)


def _equation(name: str, value: sp.Expr) -> sp.Eq:
    return sp.Eq(sp.Symbol(name), value, evaluate=False)


def _variable(remainder: sp.Expr) -> sp.Symbol:
    return remainder.as_base_exp()[0]


def _factored(coefficient: sp.Expr) -> sp.Expr:
    numerator, denominator = sp.fraction(sp.together(coefficient))
    numerator = sp.expand(numerator)
    if len(sp.Add.make_args(numerator)) <= MAX_FACTORED_TERMS:
        return sp.factor(numerator / denominator)
    return sp.factor_terms(numerator / sp.factor(denominator))


def _display(steps: Iterable[Step]) -> str:
    """Typeset equations one under another, aligned at their equals signs."""
    lines = (f"{sp.latex(step.expression.lhs)} &= {_latex(step)}" for step in steps)
    return "$$\\begin{aligned}" + " \\\\[4pt] ".join(lines) + "\\end{aligned}$$"


def _latex(step: Step) -> str:
    """Typeset a value. A series goes by rising powers, over several lines if it is long."""
    if step.remainder is None:
        return sp.latex(step.value, inv_trig_style="full")
    remainder = f"O({sp.latex(step.remainder)})"
    if step.value == 0:
        return remainder
    variable = _variable(step.remainder)
    terms = sorted(sp.Add.make_args(step.value), key=lambda term: term.as_powers_dict()[variable])
    text, *rest = map(sp.latex, terms)
    used = len(text)
    for piece in rest:
        if used + len(piece) > LINE_LENGTH:
            text, used = text + " \\\\ &\\quad", 0
        text += f" {piece}" if piece.startswith("-") else f" + {piece}"
        used += len(piece)
    return f"{text} + {remainder}"
