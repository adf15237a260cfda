"""What a derivation returns, and how a notebook shows it."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import sympy as sp
from sympy.printing.latex import LatexPrinter

from theory.symbols import Local, Value, exact, r

LINE_LENGTH = 220  # characters of LaTeX that about fill the width of a notebook cell
MAX_FACTORED_TERMS = 20  # longer numerators seldom factor, and the attempt can take minutes


@dataclass(frozen=True, repr=False)
class Step:
    r"""One step of a derivation.

    Attributes
    ----------
    label : str
        What the step does, in words.
    expression : sympy.Eq
        A named quantity on the left, and its value on the right.
    remainder : sympy expression or None
        For a series, the first power that is left out.

    Examples
    --------
    >>> from theory import circle_series
    >>> print(sp.latex(circle_series(order=2).steps[-2]))
    \lambda^{2}_{T} = \frac{r^{2}}{3} + O(r^{4})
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

    def at(self, values: Mapping[sp.Symbol | str, Value]) -> "Step":
        """The same step, with values in place of some symbols.

        Parameters
        ----------
        values : mapping
            As for `Derivation.at`.

        Returns
        -------
        Step
            With its coefficients simplified anew.

        Examples
        --------
        >>> from theory import sphere_series
        >>> sphere_series().steps[-1].at({"k": 2, "R": 1}).value
        r**4/48
        """
        return replaced(self, _by_name(values, [self]))

    def _latex(self, printer: LatexPrinter) -> str:
        return f"{sp.latex(self.expression.lhs)} = {_typeset(self, line_length=math.inf)}"

    def __repr__(self) -> str:
        rest = "" if self.remainder is None else f" + O({self.remainder})"
        return f"{self.label}: {self.name} = {self.value}{rest}"

    def _repr_markdown_(self) -> str:
        return f"{self.label}:\n\n$${_aligned([_equation_line(self)])}$$"


class Steps(tuple[Step, ...]):
    """The steps of a derivation, in order. A notebook shows them numbered and typeset.

    `sympy.latex` gives them as an ``aligned`` environment, each under its label.

    Examples
    --------
    >>> from theory import sphere_series
    >>> sphere_series().at({"k": 2}).steps[-1:]
    1. Curvature SSV, the variance of the depth: lambda_N^2 = r**4/(48*R**2) + O(r**6)
    """

    def _latex(self, printer: LatexPrinter) -> str:
        return _aligned(f"& \\text{{{step.label}:}} \\\\\n{_equation_line(step)}" for step in self)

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
    `sympy.latex` gives the results as an ``aligned`` environment, for a paper.

    Attributes
    ----------
    steps : Steps
        The working, and then the results.
    multiplicities : tuple or None
        How many SSVs each result stands for, if the derivation says.

    Examples
    --------
    >>> from theory import sphere_series
    >>> derivation = sphere_series(order=2)
    >>> tangent, curvature = derivation
    >>> derivation.steps[-2]
    Tangent SSV, k times over: lambda_T^2 = r**2/(k + 2) + O(r**4)
    """

    steps: Steps
    multiplicities: tuple[sp.Expr, ...] | None = None

    @property
    def working(self) -> Steps:
        """The steps that come before the results."""
        return self.steps[: -len(self)]

    @property
    def results(self) -> Steps:
        """The last steps, one for each result."""
        return self.steps[-len(self) :]

    def at(self, values: Mapping[sp.Symbol | str, Value]) -> "Derivation":
        """The same derivation, with values in place of some symbols other than r.

        Parameters
        ----------
        values : mapping
            From symbols, or their names, to numbers or expressions. Symbols are matched by name,
            whatever their assumptions. A name that the derivation does not hold is refused.

        Returns
        -------
        Derivation
            With the values in every step.

        Examples
        --------
        >>> from theory import sphere_series
        >>> sphere_series().at({sp.Symbol("k"): 2, "R": 1})
        (-r**4/24 + r**2/4, r**4/48)
        """
        return specialized(self, _by_name(values, self.steps))

    def evalf(self, digits: int = 15) -> "Derivation":
        """The same derivation, with decimal coefficients in its results.

        Parameters
        ----------
        digits : int, default 15
            The significant digits to keep.

        Returns
        -------
        Derivation
            Its working stays exact.

        Examples
        --------
        >>> from theory import circle_series
        >>> circle_series(order=4, R=1).evalf(3)
        (-0.0389*r**4 + 0.333*r**2, 0.0222*r**4)
        """
        rounded = (
            Step(old.label, _equation(old.name, old.value.evalf(digits)), old.remainder)
            for old in self.results
        )
        return derive(self.working, rounded, self.multiplicities)

    def _latex(self, printer: LatexPrinter) -> str:
        return _aligned(map(_equation_line, self.results))

    def _repr_latex_(self) -> str:
        return f"$${sp.latex(self)}$$"


def derive(
    working: Iterable[Step], results: Iterable[Step], multiplicities: Iterable[Value] | None = None
) -> Derivation:
    """Collect the values of `results`. No two different symbols of it will print alike."""
    results = tuple(results)
    steps = [*working, *results]
    names = Counter(symbol.name for symbol in _symbols(results))
    if twice := [name for name, count in names.items() if count > 1]:
        raise ValueError(
            f"The result would hold two different symbols called {twice[0]}. Rename yours, or "
            "create it once and use it throughout."
        )
    taken = {symbol.name for symbol in _symbols(steps)}
    local = {symbol for old in steps for symbol in old.value.atoms(Local) if symbol.name in taken}
    if primed := {symbol: Local(f"{sp.latex(symbol)}'", **symbol.assumptions0) for symbol in local}:
        steps = [_renamed(old, primed) for old in steps]
    derivation = Derivation(result.value for result in results)
    derivation.steps = Steps(steps)
    if multiplicities is not None:
        derivation.multiplicities = tuple(map(sp.sympify, multiplicities))
    return derivation


def specialized(derivation: Derivation, values: Mapping[sp.Symbol, sp.Expr]) -> Derivation:
    """A derivation with exactly these symbols replaced, all at once."""
    if all(old == new for old, new in values.items()):
        return derivation
    steps, sizes = [replaced(old, values) for old in derivation.steps], derivation.multiplicities
    working, results = steps[: -len(derivation)], steps[-len(derivation) :]
    if any(result.value.has(sp.nan, sp.zoo) for result in results):
        raise ValueError(
            f"The result divides by zero at {dict(values)}: its symbols were taken to be generic. "
            "Derive it again with these values in place."
        )
    return derive(working, results, sizes and [size.xreplace(values) for size in sizes])


def replaced(old: Step, values: Mapping[sp.Symbol, sp.Expr]) -> Step:
    """A step with exactly these symbols replaced, all at once."""
    return step(old.label, old.name, old.value.xreplace(values), old.remainder)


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


def _symbols(steps: Iterable[Step]) -> set[sp.Symbol]:
    """The symbols that a user may give values."""
    found = {symbol for old in steps for symbol in old.value.free_symbols}
    return {symbol for symbol in found if not isinstance(symbol, Local)}


def _by_name(values: Mapping[sp.Symbol | str, Value], steps: Iterable[Step]) -> dict:
    """Key the values by the steps' own symbols."""
    given = {str(name): value for name, value in values.items()}
    if r.name in given:
        raise ValueError("The steps are functions of r. Use subs on each result to fix it.")
    known = _symbols(steps) - {r}
    if unknown := sorted(given.keys() - {symbol.name for symbol in known}):
        names = ", ".join(sorted({symbol.name for symbol in known})) or "none"
        raise ValueError(f"There is no symbol called {unknown[0]} here. The symbols are: {names}.")
    found = {s: exact(s.name, given[s.name]) for s in known if s.name in given}
    for symbol, value in found.items():
        if symbol.is_positive and value.is_negative:
            raise ValueError(f"{symbol} was taken to be positive; got {value}.")
    return found


def _renamed(old: Step, names: Mapping[sp.Symbol, sp.Symbol]) -> Step:
    name = next((new.name for symbol, new in names.items() if symbol.name == old.name), old.name)
    remainder = old.remainder and old.remainder.xreplace(names)
    return Step(old.label, _equation(name, old.value.xreplace(names)), remainder)


def _aligned(lines: Iterable[str]) -> str:
    return "\\begin{aligned}\n" + " \\\\[4pt]\n".join(lines) + "\n\\end{aligned}"


def _equation_line(step: Step) -> str:
    return f"{sp.latex(step.expression.lhs)} &= {_typeset(step, LINE_LENGTH)}"


def _typeset(step: Step, line_length: float) -> str:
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
        if used + len(piece) > line_length:
            text, used = text + " \\\\ &\\quad", 0
        text += f" {piece}" if piece.startswith("-") else f" + {piece}"
        used += len(piece)
    return f"{text} + {remainder}"
