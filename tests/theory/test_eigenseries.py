import mpmath
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from theory.eigenseries import eigenseries

t, a = sp.symbols("t a")
GOLDEN = sp.Matrix([[1, 1], [1, 0]])


def assert_matches_numbers(matrix, degree):
    small = sp.Rational(1, 10**8)
    series = [value.subs(t, small).evalf(60) for value in eigenseries(matrix, t, degree)]
    with mpmath.workdps(60):
        numbers = mpmath.eigsy(mpmath.matrix(matrix.subs(t, small).evalf(60)), eigvals_only=True)
        for value, expected in zip(series, sorted(numbers, reverse=True), strict=True):
            assert abs(value - expected) < 1e5 * small ** (degree + 1)


@given(st.lists(st.integers(-1, 1), min_size=18, max_size=18), st.sampled_from([0, 1, 2]))
def test_random_perturbations_of_a_repeated_eigenvalue(entries, last):
    first, second = sp.Matrix(3, 3, entries[:9]), sp.Matrix(3, 3, entries[9:])
    matrix = sp.diag(1, 1, last) + t * (first + first.T) + t**2 * (second + second.T)
    assert_matches_numbers(matrix, 2)


def test_a_repeated_irrational_eigenvalue_that_splits_later():
    coupling = sp.Matrix(4, 4, lambda i, j: (i * j + i + j) % 3)
    assert_matches_numbers(sp.diag(GOLDEN, GOLDEN) + t**2 * coupling, 3)


def test_symbols_in_a_repeated_irrational_eigenvalue_are_refused():
    block = sp.Matrix([[a, 1], [1, 0]])
    with pytest.raises(ValueError, match="closed form in a"):
        eigenseries(sp.diag(block, block) + t * sp.ones(4), t, 1)


def test_a_lower_power_comes_first_when_signs_are_unknown():
    assert eigenseries(sp.diag(0, a * t**2, a * t), t, 2) == [a * t, a * t**2, 0]


def test_tiny_differences_still_decide_the_order():
    tiny = sp.Rational(1, 10**60)
    assert eigenseries(sp.diag(tiny + t, 2 * tiny), t, 1) == [2 * tiny, tiny + t]
