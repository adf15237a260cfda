"""Progress bars that appear only on slow work, and only where someone is watching."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

PATIENCE = 1.5  # seconds of work before a bar appears


def track(items: Iterable[T], total: int, label: str | None) -> Iterator[T]:
    """Yield `items`; with a label, show a bar once they have taken longer than `PATIENCE`."""
    start = time.monotonic()
    remaining = iter(items)
    for done, item in enumerate(remaining, start=1):
        yield item
        if label and done < total and time.monotonic() - start > PATIENCE and _watched():
            from tqdm.auto import tqdm

            yield from tqdm(remaining, desc=label, total=total, initial=done, leave=False)


def _watched() -> bool:
    return "ipykernel" in sys.modules or sys.stderr.isatty()
