"""Tell a student whether an answer to an exercise is right."""

import importlib
import pkgutil
from functools import cache
from typing import Any

from msvd.course import _answers
from msvd.course._marking import Expected


def check_answer(exercise: str, /, **answers: Any) -> None:
    """Print whether each part of an answer is right, without giving the right one away.

    A wrong answer raises nothing, so the rest of a notebook still runs.

    Parameters
    ----------
    exercise : str
        The exercise's number, such as "2.1".
    **answers : number, list of numbers, sympy expression, str or bool
        One for each part, under the name that the exercise gives it. A formula may take any
        equivalent form. ``...`` stands for a part that you have not tried.

    Returns
    -------
    None
        The verdict is printed.

    Raises
    ------
    ValueError
        If there is no such exercise, or it has no such part.

    Examples
    --------
    >>> check_answer("2.1", formula=..., curvature=...)
    Exercise 2.1: not tried yet.
    >>> check_answer("2.1", formula=..., curvature=7)
    Exercise 2.1
      formula: not tried yet.
      curvature: not yet. The hint may help.
    """
    parts = expected_answers().get(str(exercise))
    if parts is None:
        raise ValueError(f"There is no check for exercise {exercise!r}. Give a number like '2.1'.")
    if unknown := sorted(answers.keys() - parts.keys()):
        raise ValueError(f"Exercise {exercise} asks for {', '.join(parts)}, not {unknown[0]}.")
    verdicts = {name: _verdict(part, answers.get(name, ...)) for name, part in parts.items()}
    distinct = set(verdicts.values())
    if len(parts) == 1 or distinct in ({"correct."}, {"not tried yet."}):
        print(f"Exercise {exercise}: {distinct.pop()}")
    else:
        print(f"Exercise {exercise}", *(f"  {k}: {v}" for k, v in verdicts.items()), sep="\n")


@cache
def expected_answers() -> dict[str, dict[str, Expected]]:
    """The parts of each exercise that has a check, by the exercise's number."""
    found = {}
    for module in pkgutil.iter_modules(_answers.__path__, f"{_answers.__name__}."):
        found.update(importlib.import_module(module.name).ANSWERS)
    return found


def _verdict(part: Expected, answer: Any) -> str:
    entries = answer if isinstance(answer, list | tuple) else [answer]
    if answer is None or any(entry is ... for entry in entries):
        return "not tried yet."
    return part.fault(answer) or "correct."
