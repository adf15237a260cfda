import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from msvd.course import check_answer
from msvd.course._exercises import expected_answers
from msvd.course._marking import WRONG, Choice, Formula, Number

PARTS = [
    (number, name, part)
    for number, parts in expected_answers().items()
    for name, part in parts.items()
]
r, k = sp.symbols("r k", positive=True)


def wrong_answers(part):
    """The other options, or the likely mistakes and the answer off by a factor or a step."""
    if isinstance(part, Choice):
        return [option for option in part.options if option != part.value]
    if isinstance(part, Formula):
        return [*part.mistakes, f"2 * ({part.value})", f"{part.value} + 1"]
    value = np.asarray(part.value, dtype=float)
    return [
        *part.mistakes,
        *(w for w in (2 * value, value / 3, 2 * value + 1) if (w != value).any()),
    ]


@pytest.mark.parametrize(("number", "name", "part"), PARTS, ids=[f"{p[0]} {p[1]}" for p in PARTS])
def test_every_check_can_pass_and_can_fail(number, name, part, capsys):
    check_answer(number, **{name: part.value})
    assert "correct" in capsys.readouterr().out
    assert wrong_answers(part)
    for answer in wrong_answers(part):
        check_answer(number, **{name: answer})
        assert "correct" not in capsys.readouterr().out, answer


@pytest.mark.parametrize(
    "answer",
    [
        r**2 / (k + 2),
        r**2 * (k - 2) / (k**2 - 4),
        sp.Symbol("r", real=True) ** 2 / (sp.Symbol("k") + 2),
        r**2 / (k + 2) + sp.O(r**4),
        0.3333 * r**2 / (k / 3 + 2 / 3),
        sp.exp(2 * sp.log(r)) * (sp.sin(k) ** 2 + sp.cos(k) ** 2) / (k + 2),
        "r^2 / (2 + k)",
    ],
)
def test_a_formula_may_take_any_equivalent_form(answer):
    assert Formula("r**2 / (k + 2)").fault(answer) is None


@pytest.mark.parametrize(
    ("part", "answer", "advice"),
    [
        (Formula("r**2 / 6"), r**2 / 7, "constant factor"),
        (Formula("r**2 / 6"), -(r**2) / 6, "sign"),
        (Formula("r**2 / 6"), r**2 / k, "does not depend on k"),
        (Formula("r**2 / 6"), r**2 / 6 + r**6 / 100_000, WRONG),
        (Formula("r**2 / 6"), 0, WRONG),
        (Formula("r**2 / 6"), sp.Function("f")(r), WRONG),
        (Formula("r**2 / 6"), [r, r], "one sympy expression"),
        (Formula("r**2 / 6"), "r squared over six", "one sympy expression"),
        (Formula("r**2 / 6", {"r**2 / 3": "Mind the rim."}), r * r / 3, "Mind the rim."),
        (Number(0.29, atol=0.01), 29, "percentage"),
        (Number(0.29, atol=0.01), 0.31, "close"),
        (Number(0.29, atol=0.01), -0.29, "sign"),
        (Number(0.29, atol=0.01), np.nan, "not finite"),
        (Number(0.29, atol=0.01), [0.29, 0.29], "one number"),
        (Number(0.29, atol=0.01), r, "one number"),
        (Number([2, 4, 6]), [6, 4, 2], "order"),
        (Number([2, 4, 6]), [2, 4, 7], "2 of the 3"),
        (Choice("more", ["more", "fewer"]), "less", "one of 'more', 'fewer'"),
    ],
)
def test_a_near_miss_gets_advice(part, answer, advice):
    assert advice in part.fault(answer)


def test_numbers_and_words_may_come_in_any_usual_type():
    for answer in (0.16, sp.Rational(4, 25), np.float32(0.16), np.array([0.16])):
        assert Number(0.16, rtol=0.01).fault(answer) is None
    assert Choice(True).fault(np.True_) is None
    assert Choice("more", ["more", "fewer"]).fault(" More") is None


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.recursive(st.none() | st.floats() | st.integers() | st.booleans(), st.lists, max_leaves=4)
)
def test_no_wrong_answer_raises_or_is_told_the_right_one(answer):
    for part in (Number(0.731, atol=1e-6), Formula("r / 731"), Choice("a", ["a", "b"])):
        assert "731" not in part.fault(answer)


def test_untried_parts_are_not_marked(capsys):
    check_answer("2.2", first_ssv=..., second_ssv=None, dimension=[..., ...])
    assert capsys.readouterr().out == "Exercise 2.2: not tried yet.\n"
    check_answer("2.2", first_ssv=r**2 / 6)
    assert capsys.readouterr().out.count("not tried yet") == 2


def test_an_unknown_exercise_or_part_is_refused():
    with pytest.raises(ValueError, match="no check for exercise"):
        check_answer("2.99", ratio=1)
    with pytest.raises(ValueError, match="asks for ratio, not ration"):
        check_answer("2.3", ration=1)
