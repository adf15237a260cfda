"""Every bound and law of the papers, as a statement that you can evaluate and put to the test.

"Dissertation" is Little (2011), and "2009 paper" is Little, Jung and Maggioni. Each statement is an
attribute of this package, and `STATEMENTS` holds them all.

Examples
--------
>>> from theory import bounds
>>> bounds.noise_bottom
<noise_bottom: Bottom eigenvalue of the noise (2009 paper, Lemma 32 (5))>
>>> bounds.noise_bottom.check().holds, bounds.noise_bottom.printed.check().holds
(True, False)
>>> [statement.name for statement in bounds.find("Lemma 24")]
['wielandt', 'wielandt_sharp']
"""

import re

from theory.bounds import balls, concentration, covariances, paper, perturbation, products, spectra
from theory.bounds.report import Check
from theory.bounds.scales import Geometry, Scales, recentering_rate
from theory.bounds.statement import Statement

_BY_NAME = {
    value.name: value
    for table in (spectra, paper, balls, perturbation, concentration, covariances, products)
    for value in vars(table).values()
    if isinstance(value, Statement)
}
STATEMENTS = tuple(_BY_NAME.values())

__all__ = ["STATEMENTS", "Check", "Geometry", "Scales", "Statement", "find", "recentering_rate"]


def find(words: str) -> tuple[Statement, ...]:
    """The statements with these whole words in their source or title, in any case."""
    pattern = re.compile(rf"(?<!\w){re.escape(words)}(?!\w)", re.IGNORECASE)
    return tuple(s for s in STATEMENTS if pattern.search(f"{s.source}: {s.title}"))


def __getattr__(name: str) -> Statement:
    if name not in _BY_NAME:
        raise AttributeError(f"theory.bounds has no {name!r}; see STATEMENTS, or use find().")
    return _BY_NAME[name]


def __dir__() -> list[str]:
    return [*__all__, *_BY_NAME]
